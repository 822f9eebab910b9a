/* Submitting tasks that nobody holds a handle to. */
#include "task/call.h"

__attribute__((noinline)) static int submit_call(filch_pool *pool, filch_fn fn, void *arg,
                                                 const filch_task_options *options)
{
    struct launch launch;
    int error = call_prepare(&launch, pool, &plain_call, fn, arg, options);
    if (!error)
        call_launch(&launch, options ? options->group : NULL);
    return error;
}

__attribute__((noinline)) static int submit_plain(filch_pool *pool, filch_fn fn, void *arg)
{
    struct thread *thread = thread_self();
    struct caller caller;
    int error = pool_resolve(thread, &pool);
    if (unlikely(error) || unlikely(error = caller_enter(&caller, thread, &pool->scheduler)))
        return error;
    /* Under a queue limit a task has to give its room back, so it needs to be a job. */
    if (unlikely(caller_is_limited(&caller)))
        error = submit_call(pool, fn, arg, NULL);
    else if (likely(!(error = caller_push_plain(&caller, fn, arg))))
        caller_announce(&caller);
    caller_leave(&caller);
    return error;
}

/* The two short ways of submit_plain. They make no call but as their last step, so that they need
 * save no registers. */

__attribute__((noinline)) static int wake_and_leave(struct scheduler *scheduler, struct port *gate)
{
    scheduler_wake(scheduler);
    if (gate)
        port_leave(gate);
    return 0;
}

static inline int announce_and_leave(struct scheduler *scheduler, struct port *gate)
{
    /* As in caller_announce. */
    fence_full();
    if (unlikely(idle_needs_announcing(idle_read(&scheduler->idle))))
        return wake_and_leave(scheduler, gate);
    if (gate)
        port_leave(gate);
    return 0;
}

static inline int submit_inside(const struct visit *visit, filch_pool *pool, filch_fn fn, void *arg)
{
    struct scheduler *scheduler = visit->scheduler;
    struct worker *worker = visit->worker;
    if (unlikely(pool && pool != pool_of(scheduler)) || !mode_is_usual(scheduler_mode(scheduler)) ||
        unlikely(!deque_has_room(&worker->deque)))
        return submit_plain(pool, fn, arg);
    counter_add(&worker->port->submitted, 1);
    deque_put(&worker->deque, task_of_call(fn, arg));
    return announce_and_leave(scheduler, NULL);
}

static inline int submit_outside(struct thread *thread, filch_pool *pool, filch_fn fn, void *arg)
{
    struct port *port = likely(pool) ? port_at_hand(thread, &pool->scheduler) : NULL;
    if (unlikely(!port || !lane_room(&port->writers[RANK_NORMAL])) || annotations_are_needed())
        return submit_plain(pool, fn, arg);
    if (!mode_is_usual(port_enter(&pool->scheduler, port))) {
        port_leave(port);
        return submit_plain(pool, fn, arg);
    }
    counter_add(&port->submitted, 1);
    lane_put(&port->writers[RANK_NORMAL], task_of_call(fn, arg));
    return announce_and_leave(&pool->scheduler, port);
}

int filch_submit(filch_pool *pool, filch_fn fn, void *arg)
{
    struct thread *thread = thread_self();
    if (unlikely(!fn))
        return -EINVAL;
    return thread->visit ? submit_inside(thread->visit, pool, fn, arg)
                         : submit_outside(thread, pool, fn, arg);
}

int filch_submit_with_sized(filch_pool *pool, filch_fn fn, void *arg,
                            const filch_task_options *given, size_t size)
{
    filch_task_options options;
    int error = fn ? call_read_options(&options, given, size, &pool) : -EINVAL;
    if (error)
        return error;
    bool is_plain = !options.group && !options.priority && !options.delay_ns && !options.name &&
                    !options.arg_size && !options.done &&
                    (!(options.no_wait || options.wait_ns) ||
                     (pool && !(scheduler_mode(&pool->scheduler) & MODE_LIMITED)));
    return is_plain ? filch_submit(pool, fn, arg) : submit_call(pool, fn, arg, &options);
}

int(filch_submit_with)(filch_pool *pool, filch_fn fn, void *arg, const filch_task_options *options)
{
    return filch_submit_with_sized(pool, fn, arg, options, FIRST_OPTIONS_SIZE);
}

/* Adds to `*done`. A shutdown waits for the gate, so a long batch passes it many times. */
static int submit_some(filch_pool *pool, filch_fn fn, void *const *args, size_t count, size_t *done)
{
    enum { TASKS_PER_ANNOUNCEMENT = 256 };
    struct caller caller;
    int error = caller_enter(&caller, thread_self(), &pool->scheduler);
    if (error)
        return error;
    size_t at = *done;
    size_t end = count - at > TASKS_PER_ANNOUNCEMENT ? at + TASKS_PER_ANNOUNCEMENT : count;
    if (caller_is_limited(&caller)) {
        error = submit_call(pool, fn, args[at], NULL);
        at += !error;
    } else {
        while (at < end && !(error = caller_push_plain(&caller, fn, args[at])))
            at++;
        caller_announce(&caller);
    }
    caller_leave(&caller);
    *done = at;
    return error;
}

int filch_submit_batch(filch_pool *pool, filch_fn fn, void *const *args, size_t count,
                       size_t *accepted)
{
    size_t done = 0;
    int error = fn && (args || !count) ? pool_resolve(thread_self(), &pool) : -EINVAL;
    while (!error && done < count)
        error = submit_some(pool, fn, args, count, &done);
    if (accepted)
        *accepted = done;
    return error;
}
