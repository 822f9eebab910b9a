/* The calls of filch/task.h. */
#include "api/calls.h"
#include "policy/batching.h"
#include "task/stopping.h"

__attribute__((noinline)) static int submit_with_record(filch_pool *pool, filch_fn fn, void *arg,
                                                        const filch_task_options *options)
{
    struct launch launch;
    int error = prepare_in_pool(&launch, pool,
                                (struct task_request){KIND_CALL, sizeof(struct task), fn, arg,
                                                      options ? options->group : nullptr, options});
    if (!error)
        task_launch(&launch);
    return error;
}

/* Adds to `*done`. A shutdown waits for a submission, so a long batch makes many. */
FORCE_INLINE int submit_some(struct thread *thread, struct scheduler *scheduler, filch_fn fn,
                             void *const *args, size_t count, size_t *done)
{
    struct submitter submitter;
    int error = submitter_enter(&submitter, thread, scheduler);
    if (unlikely(error))
        return error;
    size_t at = *done;
    size_t end = count - at > TASKS_PER_NOTIFICATION ? at + TASKS_PER_NOTIFICATION : count;
    /* Under a queue limit a task has to give its room back, so it needs a record. */
    if (unlikely(submitter_is_limited(&submitter))) {
        error = submit_with_record(pool_of(scheduler), fn, args[at], nullptr);
        at += !error;
    } else {
        while (at < end && !(error = submitter_push_plain(&submitter, fn, args[at])))
            at++;
        submitter_notify(&submitter, PRIORITY_NORMAL);
    }
    submitter_leave(&submitter);
    *done = at;
    return error;
}

__attribute__((noinline)) static int submit_plain(filch_pool *pool, filch_fn fn, void *arg)
{
    struct thread *thread = thread_self();
    struct scheduler *scheduler;
    int error = resolve_pool(thread, pool, &scheduler);
    return unlikely(error) ? error : submit_some(thread, scheduler, fn, &arg, 1, &(size_t){0});
}

/* The two short ways of submit_plain. They make no call but as their last step, so that they need
 * save no registers. */

__attribute__((noinline)) static int notify_and_leave(struct scheduler *scheduler,
                                                      struct producer *producer, bool has_entered)
{
    notify_slowly(scheduler, producer);
    if (has_entered)
        producer_leave(producer);
    return 0;
}

static inline int finish_submission(struct scheduler *scheduler, struct producer *producer,
                                    bool has_entered)
{
    /* As in submitter_notify. */
    fence_full();
    if (notify_is_needed(scheduler, producer))
        return notify_and_leave(scheduler, producer, has_entered);
    if (has_entered)
        producer_leave(producer);
    return 0;
}

static inline int submit_inside(const struct context *context, filch_pool *pool, filch_fn fn,
                                void *arg)
{
    struct scheduler *scheduler = context->scheduler;
    struct worker *worker = context->worker;
    struct producer *producer = worker->producer;
    if (unlikely(pool && pool != pool_of(scheduler)) || !mode_is_usual(scheduler_mode(scheduler)) ||
        unlikely(!deque_has_room(&worker->deque)))
        return submit_plain(pool, fn, arg);
    count_submitted_by(producer);
    deque_put(&worker->deque, entry_of_function(fn, arg));
    return finish_submission(scheduler, producer, false);
}

static inline int submit_outside(struct thread *thread, filch_pool *pool, filch_fn fn, void *arg)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    struct producer *producer = likely(pool) ? producer_at_hand(thread, scheduler) : nullptr;
    if (unlikely(!producer || !lane_room(&producer->writers[PRIORITY_NORMAL])) ||
        annotations_are_needed())
        return submit_plain(pool, fn, arg);
    if (!mode_is_usual(producer_enter(scheduler, producer))) {
        producer_leave(producer);
        return submit_plain(pool, fn, arg);
    }
    count_submitted_by(producer);
    lane_put(&producer->writers[PRIORITY_NORMAL], entry_of_function(fn, arg));
    return finish_submission(scheduler, producer, true);
}

int filch_submit(filch_pool *pool, filch_fn fn, void *arg)
{
    struct thread *thread = thread_self();
    if (unlikely(!fn))
        return -EINVAL;
    return thread->context ? submit_inside(thread->context, pool, fn, arg)
                           : submit_outside(thread, pool, fn, arg);
}

int filch_submit_with_sized(filch_pool *pool, filch_fn fn, void *arg,
                            const filch_task_options *given, size_t size)
{
    filch_task_options options;
    int error = fn ? read_task_options(&options, given, size, &pool) : -EINVAL;
    if (error)
        return error;
    bool is_plain = !options.group && !options.priority && !options.delay_ns && !options.name &&
                    !options.arg_size && !options.done && !options.shown_as &&
                    (!(options.no_wait || options.wait_ns) ||
                     (pool && !(scheduler_mode(pool_scheduler(pool)) & MODE_LIMITED)));
    return is_plain ? filch_submit(pool, fn, arg) : submit_with_record(pool, fn, arg, &options);
}

int(filch_submit_with)(filch_pool *pool, filch_fn fn, void *arg, const filch_task_options *options)
{
    return filch_submit_with_sized(pool, fn, arg, options, FIRST_OPTIONS_SIZE);
}

int filch_impl_v2_submit(filch_pool *pool, filch_group *group, filch_fn fn, void *arg,
                         filch_fn shown_as)
{
    if (unlikely(is_traced(group ? group_scheduler(group) : pool_scheduler(pool))))
        return filch_submit_with(pool, fn, arg,
                                 (&(filch_task_options){.group = group, .shown_as = shown_as}));
    return group ? filch_group_submit(group, fn, arg) : filch_submit(pool, fn, arg);
}

int filch_submit_batch(filch_pool *pool, filch_fn fn, void *const *args, size_t count,
                       size_t *accepted)
{
    struct thread *thread = thread_self();
    struct scheduler *scheduler;
    size_t done = 0;
    int error = fn && (args || !count) ? resolve_pool(thread, pool, &scheduler) : -EINVAL;
    while (!error && done < count)
        error = submit_some(thread, scheduler, fn, args, count, &done);
    if (accepted)
        *accepted = done;
    return error;
}

bool filch_cancelled(void)
{
    struct frame *home = thread_home(thread_self());
    if (likely(!home_is_stopped(home)))
        return false;
    algorithms_notice_stop(home);
    return true;
}
