/* Timers. A timer is a future without a result; a periodic one ends only by being cancelled. */
#include <filch/timer.h>

#include "scheduler/quiescence.h"
#include "task/future.h"

struct filch_timer {
    filch_future future;
    int64_t period;
};

static void invoke(struct call *call)
{
    call->fn(call->arg);
}

static void end_periodic(struct call *call, int status)
{
    struct scheduler *scheduler = call_scheduler(call);
    future_end(call, status);
    annotate_release(quiescence_key(scheduler));
    /* Publishes what `done` wrote; pairs with the acquire in quiescence_reached. */
    atomic_fetch_sub_explicit(&scheduler->periodic_timers, 1, memory_order_release);
    fence_after_rmw();
    quiescence_check(scheduler);
}

static void rearm(filch_timer *timer)
{
    struct call *call = &timer->future.call;
    int64_t *due = &call_extras(call)->due;
    int64_t late = clock_now() - *due;
    *due = time_add(*due + late / timer->period * timer->period, timer->period);
    /* One for the timers and one for the next run; this run's are dropped when it returns. */
    record_ref(&call->job.record, 2);
    call_delay(call, JOB_DORMANT);
}

static void run_periodic(struct job *job, struct worker *worker)
{
    struct call *call = (struct call *)job;
    if (call_is_unwanted(job)) {
        call_run(job, worker);
        return;
    }
    counter_add(&worker->started, 1);
    struct frame frame;
    frame_push(worker, &frame, job);
    call_watch_begin(call, worker, 0);
    invoke(call);
    frame.role = FRAME_ENDS_JOB;
    bool is_last = call_is_unwanted(job);
    if (is_last)
        call_report_done(call, -ECANCELED);
    watch_end(worker);
    frame_pop(worker, &frame);
    counter_add(&worker->finished, 1);
    if (is_last)
        end_periodic(call, -ECANCELED);
    else
        rearm((filch_timer *)call);
}

static const struct future_kind one_shot_kind = {
    .call = FUTURE_CALL_KIND(filch_future, call_run, invoke, future_end, true)};

static const struct future_kind periodic_kind = {
    .call = FUTURE_CALL_KIND(filch_timer, run_periodic, invoke, end_periodic, true)};

static void launch_periodic(const struct launch *launch, int64_t period)
{
    struct call *call = launch->call;
    ((filch_timer *)call)->period = period;
    call->job.traits |= CALL_IS_PERIODIC;
    atomic_fetch_add_explicit(&launch->caller.scheduler->periodic_timers, 1, memory_order_relaxed);
    /* The first run may release the handle. */
    record_ref(&call->job.record, 1);
    call_delay(call, JOB_DORMANT);
    job_release(&call->job, launch->caller.worker, 1);
    caller_leave(&launch->caller);
}

int filch_timer_start_with_sized(filch_pool *pool, filch_timer **timer, filch_fn fn, void *arg,
                                 int64_t delay_ns, int64_t period_ns,
                                 const filch_task_options *given, size_t size)
{
    if (timer)
        *timer = NULL;
    filch_task_options options;
    if (!fn || delay_ns < 0 || period_ns < 0 || call_read_options(&options, given, size, &pool) ||
        options.delay_ns || (period_ns && options.group))
        return -EINVAL;
    options.delay_ns = delay_ns ? delay_ns : 1;

    struct launch launch;
    const struct future_kind *kind = period_ns ? &periodic_kind : &one_shot_kind;
    int error = call_prepare(&launch, pool, &kind->call, fn, arg, &options);
    if (error)
        return error;
    filch_future *future = future_init(launch.call);
    if (timer)
        *timer = (filch_timer *)future;
    else
        future_release(future, 1);
    if (period_ns)
        launch_periodic(&launch, period_ns);
    else
        call_launch(&launch, options.group);
    return 0;
}

int(filch_timer_start_with)(filch_pool *pool, filch_timer **timer, filch_fn fn, void *arg,
                            int64_t delay_ns, int64_t period_ns, const filch_task_options *options)
{
    return filch_timer_start_with_sized(pool, timer, fn, arg, delay_ns, period_ns, options,
                                        FIRST_OPTIONS_SIZE);
}

int filch_timer_start(filch_pool *pool, filch_timer **timer, filch_fn fn, void *arg,
                      int64_t delay_ns, int64_t period_ns)
{
    return filch_timer_start_with(pool, timer, fn, arg, delay_ns, period_ns, NULL);
}

int filch_timer_cancel(filch_timer *timer)
{
    return filch_future_cancel((filch_future *)timer);
}

int filch_timer_wait(filch_timer *timer, int64_t timeout)
{
    return filch_future_get((filch_future *)timer, NULL, timeout);
}

void filch_timer_release(filch_timer *timer)
{
    filch_future_release((filch_future *)timer);
}
