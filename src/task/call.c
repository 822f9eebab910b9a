/* Running, cancelling and queueing a call. */
#include "task/call.h"

#include "scheduler/quiescence.h"

static void invoke_plain(struct call *call)
{
    call->fn(call->arg);
}

const struct call_kind plain_call = {
    .job = CALL_JOB_KIND(call_run), .size = CALL_KIND_SIZE(struct call), .invoke = invoke_plain};

/* A request to stop does not count for a call that runs once: its canceller was told
 * that it runs. */
static inline bool is_unwanted(const struct call *call, const struct scheduler *scheduler)
{
    if (unlikely(call->job.traits & CALL_IS_PERIODIC))
        return (scheduler_mode(scheduler) & MODE_CLOSED) ||
               atomic_load_explicit(&call->job.stop, memory_order_relaxed);
    return (scheduler_mode(scheduler) & MODE_DISCARDING) ||
           (call->group && group_status(call->group));
}

static void give_room(const struct call *call)
{
    if (unlikely(call->job.traits & CALL_TAKES_ROOM))
        room_give(call_scheduler(call));
}

/* The callbacks that count as part of the task. With a handle, the argument outlives it. */
static inline void call_back(struct call *call, int status)
{
    if (likely(!(call->job.traits & CALL_HAS_EXTRAS)))
        return;
    call_report_done(call, status);
    if (!call_has_handle(call))
        call_drop_arg(call);
}

static void end(struct call *call, int status)
{
    if (call_kind(call)->end)
        call_kind(call)->end(call, status);
}

/* A delay is cut short only to cancel, and the group may have forgotten that by now. */
static inline bool is_early(const struct call *call)
{
    return unlikely(call->job.traits & CALL_IS_TIMED) && clock_now() < call_extras(call)->due;
}

static void vacate(filch_group *group, struct worker *worker)
{
    if (unlikely(group->limit)) {
        struct caller caller = caller_unchecked(scheduler_of(&group->record), worker);
        group_vacate(group, &caller);
    }
}

void call_run(struct job *job, struct worker *worker)
{
    struct call *call = (struct call *)job;
    filch_group *group = call->group;
    counter_add(&worker->started, 1);
    give_room(call);

    struct frame frame;
    frame_push(worker, &frame, job);
    int status = is_unwanted(call, worker->scheduler) || is_early(call) ? -ECANCELED : 0;
    call_watch_begin(call, worker, status);
    if (likely(!status)) {
        call_kind(call)->invoke(call);
    } else {
        counter_add(&worker->cancelled, 1);
        if (group && (scheduler_mode(worker->scheduler) & MODE_DISCARDING))
            filch_group_cancel(group);
    }
    frame.role = FRAME_ENDS_JOB;
    call_back(call, status);
    watch_end(worker);
    frame_pop(worker, &frame);

    counter_add(&worker->finished, 1);
    end(call, status);
    if (group) {
        vacate(group, worker);
        group_owe(group, worker, 1);
    }
}

bool call_cancel(struct call *call)
{
    struct scheduler *scheduler = call_scheduler(call);
    atomic_store_explicit(&call->job.stop, true, memory_order_relaxed);
    /* Orders `stop` before the state; pairs with the fence in call_delay. */
    fence_full();
    void *state;
    do {
        if (!(state = job_state(&call->job)))
            return false;
    } while (!job_change_state(&call->job, state, NULL));

    struct worker *worker = worker_here(scheduler);
    if (job_state_is_queued(state))
        watch_job(scheduler, worker ? worker->port : NULL, EVENT_WITHDRAWN, &call->job);
    give_room(call);
    if (call->group && job_state_is_queued(state))
        vacate(call->group, worker);
    struct frame frame = {.job = &call->job, .outer = this_thread.cancelling};
    this_thread.cancelling = &frame;
    call_back(call, -ECANCELED);
    this_thread.cancelling = frame.outer;
    end(call, -ECANCELED);
    if (call->group)
        group_leave(call->group, 1, worker);
    if ((call->job.traits & CALL_IS_TIMED) && !job_state_is_queued(state))
        timers_note_cancelled(scheduler);
    if (state != JOB_DORMANT)
        quiescence_count_cancelled(scheduler);
    job_release(&call->job, worker, 1);
    return true;
}

bool call_offer(const struct caller *caller, struct call *call, void *from)
{
    void *tag = call_tag(call);
    call_note_queue(caller, call);
    watch_job(caller->scheduler, caller->port, EVENT_QUEUED, &call->job);
    if (!job_change_state(&call->job, from, tag)) {
        watch_job(caller->scheduler, caller->port, EVENT_WITHDRAWN, &call->job);
        job_release(&call->job, caller->worker, 1);
        return false;
    }
    if (call_kind(call)->offered) {
        /* Orders the state before a waiter's marks; pairs with the fence in step_into. */
        fence_after_rmw();
        call_kind(call)->offered(call);
    }
    caller_queue_job(caller, &call->job, tag);
    return true;
}

void call_delay(struct call *call, void *state)
{
    struct scheduler *scheduler = call_scheduler(call);
    filch_group *group = call->group;
    bool is_periodic = call->job.traits & CALL_IS_PERIODIC;
    if (group) {
        record_ref(&group->record, 1);
        atomic_fetch_add_explicit(&scheduler->timers.in_groups, 1, memory_order_relaxed);
    }
    job_set_state(&call->job, state);
    timers_add(scheduler, &call->job);
    /* Whoever made the call unwanted just now may have had the timers swept without it. */
    if ((scheduler_mode(scheduler) & MODE_CLOSED) || (group && group_status(group)) ||
        (is_periodic && atomic_load_explicit(&call->job.stop, memory_order_relaxed)))
        scheduler_ring_manager(scheduler);
    group_release(group, NULL);
}

int64_t call_due(const struct job *job)
{
    return call_extras((const struct call *)job)->due;
}

bool call_is_unwanted(const struct job *job)
{
    return is_unwanted((const struct call *)job, scheduler_of(&job->record));
}

/* A run ends by putting the job on the timers' list, so it must not be claimed while it is on the
 * mailbox's. It travels HELD, and whoever takes it out makes it claimable. */
static void post_periodic_run(const struct caller *caller, struct job *job)
{
    caller_count(caller);
    if (job_change_state(job, JOB_DORMANT, JOB_HELD)) {
        caller_queue_job(caller, job, job);
    } else {
        job_release(job, NULL, 1);
        caller_uncount(caller);
    }
}

void call_fall_due(struct job *job)
{
    struct call *call = (struct call *)job;
    struct caller caller = caller_unchecked(call_scheduler(call), NULL);
    if (call->group)
        atomic_fetch_sub_explicit(&caller.scheduler->timers.in_groups, 1, memory_order_relaxed);

    if (!job_state(job)) {
        job_release(job, NULL, 1);
    } else if (job->traits & CALL_IS_PERIODIC) {
        post_periodic_run(&caller, job);
    } else if (call->group && call->group->limit) {
        group_admit(call->group, &caller, job);
    } else {
        call_offer(&caller, call, JOB_HELD);
    }
}

static bool frames_hold_call(const struct frame *frame, const struct call *call)
{
    while (frame && frame->job != &call->job)
        frame = frame->outer;
    return frame != NULL;
}

bool call_encloses(const struct call *call, const struct worker *worker)
{
    return (worker && frames_hold_call(worker->frame, call)) ||
           frames_hold_call(this_thread.cancelling, call);
}

/* A fork-join that a task brought to another pool answers for that task. */
bool filch_cancelled(void)
{
    for (const struct visit *visit = this_thread.visit; visit; visit = visit->outer) {
        const struct call *running = (const struct call *)frame_job(visit->worker);
        if (running)
            return is_unwanted(running, visit->scheduler) || call_is_asked_to_stop(running);
        if (scheduler_mode(visit->scheduler) & MODE_DISCARDING)
            return true;
    }
    return false;
}
