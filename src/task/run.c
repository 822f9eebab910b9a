#include "task/run.h"

#include "task/launch.h"
#include "task/stopping.h"

FORCE_INLINE void invoke(struct task *task, enum task_kind kind)
{
    filch_future *future = (filch_future *)task;
    if (kind == KIND_ASYNC) {
        future->result = ((void *(*)(void *))(void (*)(void))task->fn)(task->arg);
    } else if (kind == KIND_CONTINUATION) {
        const filch_future *source = ((struct dependant *)task)->inputs->source;
        future->result =
            ((filch_then_fn)(void (*)(void))task->fn)(task->arg, source->result, source->status);
    } else {
        task->fn(task->arg);
    }
}

/* The callbacks that count as part of the task. A future's argument outlives it. */
static inline void call_back(struct task *task, int status)
{
    const struct task_extras *extras = task_extras(task);
    task_report_done(task, status);
    if (extras && extras->arg_drop && !task_is_future(task))
        extras->arg_drop(task->arg);
}

static void set_again(filch_timer *timer)
{
    struct task *task = &timer->future.task;
    int64_t *due = &task_extras(task)->due;
    int64_t late = clock_now() - *due;
    *due = time_add(*due + late / timer->period * timer->period, timer->period);
    task_retain(task, REF_PLACE + REF_CLAIM);
    timers_add(task, TASK_DORMANT);
}

/* A cancellation ended its delay, and a reset that raced with its submission has cleared that. */
static inline bool is_early(const struct task *task)
{
    return unlikely(task->traits & TASK_IS_TIMED) && task->group &&
           clock_now() < task_extras(task)->due;
}

/* The tasks of a graph or a pipeline go by its name. */
static const char *task_name(const struct task *task)
{
    const struct task_extras *extras = task_extras(task);
    if (extras && extras->name)
        return extras->name;
    return task->group && task->group->sponsor ? task->group->sponsor->name : nullptr;
}

/* `is_bare` says that the task is a call or an async with no option but a plain group, in a pool in
 * its usual mode. It only lets the compiler leave the rest out. */
FORCE_INLINE void run(struct worker *worker, struct task *task, uint64_t refs, enum task_kind kind,
                      bool is_bare)
{
    struct scheduler *scheduler = worker->scheduler;
    struct thread *thread = worker->local.thread;
    filch_group *group = task->group;
    if (!group || worker->local.deferred.counter != &group->pending)
        flush_deferred(worker);
    counter_add(&worker->status.started, 1);
    if (!is_bare && (task->traits & (TASK_HAS_POOL_ROOM | TASK_HAS_GROUP_ROOM)))
        give_room(scheduler, group, task->traits);

    struct frame frame;
    struct frame *sponsor = !is_bare && group ? group->sponsor : nullptr;
    uint32_t mode = scheduler->options.float_mode;
    if (sponsor)
        float_mode_reset(mode = atomic_load_explicit(&sponsor->float_mode, memory_order_relaxed));
    frame_make_home(&frame, scheduler, task, group, sponsor);
    frame_push(thread, worker, &frame, FRAME_TASK, mode);
    bool is_unwanted = is_bare ? group && group_status(group)
                               : task_is_unwanted(task, scheduler) || is_early(task);
    int status = is_unwanted ? -ECANCELED : 0;
    if (!is_bare && is_traced(scheduler))
        log_start(worker, status ? EVENT_CANCELLED : EVENT_TASK, (uintptr_t)task,
                  (uintptr_t)*task_shown(task), task_name(task));
    if (likely(!status)) {
        invoke(task, kind);
    } else {
        counter_add(&worker->status.cancelled, 1);
        if (group && scheduler_is(scheduler, POOL_DISCARDING))
            group_fail(group, -ECANCELED);
    }
    bool runs_again = kind == KIND_PERIODIC && !task_is_unwanted(task, scheduler);
    if (!is_bare && !runs_again) {
        frame.role = FRAME_TASK_DONE;
        call_back(task, status = kind == KIND_PERIODIC ? -ECANCELED : status);
    }
    record_end(worker);
    frame_pop(thread, worker, &frame);
    frame_cut_links(&frame, worker);
    counter_add(&worker->status.finished, 1);

    if (runs_again)
        set_again((filch_timer *)task);
    else if (kind >= KIND_ASYNC)
        future_end((filch_future *)task, status);
    if (!is_bare && group && group->limit) {
        struct submitter submitter = submitter_unchecked(scheduler, worker);
        group_vacate(group, &submitter);
    }
    /* Before the decrement is deferred, since dropping the argument runs the program's code. */
    if (is_bare)
        task_release_bare(task, worker, refs);
    else
        task_release(task, worker, refs);
    if (group)
        group_defer(group, worker, 1);
}

__attribute__((noinline)) static void run_any(struct worker *worker, struct task *task,
                                              uint64_t refs)
{
    run(worker, task, refs, (enum task_kind)task->kind, false);
}

void task_run(struct worker *worker, struct task *task, uint64_t refs)
{
    assume(worker);
    assert(task_state(task) == TASK_CLAIMED);
    const filch_group *group = task->group;
    bool is_bare = !task->traits && mode_is_usual(scheduler_mode(worker->scheduler)) &&
                   !(group && (group->limit || group->sponsor));
    if (is_bare && task->kind == KIND_CALL)
        run(worker, task, refs, KIND_CALL, true);
    else if (is_bare && task->kind == KIND_ASYNC)
        run(worker, task, refs, KIND_ASYNC, true);
    else
        run_any(worker, task, refs);
}

/* Tells whichever place holds the task that it has been claimed. */
static void withdraw(struct task *task, void *state, struct worker *worker)
{
    struct submitter submitter = submitter_unchecked(task_scheduler(task), worker);
    filch_group *group = task->group;
    if (state_is_queued(state)) {
        note_stale_entry(submitter.scheduler);
        record_entry_event(submitter.scheduler, submitter.producer, EVENT_WITHDRAWN,
                           entry_of_task(task, state));
        if (group && group->limit)
            group_vacate(group, &submitter);
    } else if (state == TASK_OVER_LIMIT) {
        group_note_cancelled(group, &submitter);
    } else if (task->traits & TASK_IS_TIMED) {
        timers_note_cancelled(submitter.scheduler);
    }
}

bool task_cancel(struct task *task)
{
    struct scheduler *scheduler = task_scheduler(task);
    atomic_store_explicit(&task->must_stop, true, memory_order_relaxed);
    /* Orders the request before the state; pairs with the fence in timers_add. */
    fence_full();
    void *state;
    do {
        if ((state = task_state(task)) == TASK_CLAIMED) {
            cancel_epoch_raise();
            return false;
        }
    } while (!task_claim(task, state));

    struct thread *thread = thread_self();
    struct worker *worker = worker_of_thread(thread, scheduler);
    give_room(scheduler, task->group, task->traits);
    withdraw(task, state, worker);
    struct frame frame = {.home = thread_home(thread), .task = task};
    frame_push(thread, nullptr, &frame, FRAME_TASK_DONE, 0);
    call_back(task, -ECANCELED);
    frame_pop(thread, nullptr, &frame);
    future_end((filch_future *)task, -ECANCELED);
    if (task->group && !task_is_end_of_group(task))
        group_leave(task->group, 1);
    if (state != TASK_DORMANT)
        count_cancelled_in_call(scheduler);
    task_release(task, worker, REF_CLAIM);
    return true;
}
