/* The calls of filch/timer.h. A timer is a future without a result, and a periodic one ends only by
 * being cancelled. */
#include <filch/timer.h>

#include "api/calls.h"

static void launch_periodic(const struct launch *launch, int64_t period)
{
    ((filch_timer *)launch->task)->period = period;
    atomic_fetch_add_explicit(&launch->submitter.scheduler->periodic_timers, 1,
                              memory_order_relaxed);
    timers_add(launch->task, TASK_DORMANT);
    submitter_leave(&launch->submitter);
}

int filch_timer_start_with_sized(filch_pool *pool, filch_timer **timer, filch_fn fn, void *arg,
                                 int64_t delay_ns, int64_t period_ns,
                                 const filch_task_options *given, size_t size)
{
    if (timer)
        *timer = nullptr;
    filch_task_options options;
    if (!fn || delay_ns < 0 || period_ns < 0 || read_task_options(&options, given, size, &pool) ||
        options.delay_ns || (period_ns && options.group))
        return -EINVAL;
    options.delay_ns = delay_ns ? delay_ns : 1;

    struct launch launch;
    struct task_request request = {period_ns ? KIND_PERIODIC : KIND_TIMER,
                                   period_ns ? sizeof(filch_timer) : sizeof(filch_future),
                                   fn,
                                   arg,
                                   options.group,
                                   &options};
    int error = prepare_in_pool(&launch, pool, request);
    if (error)
        return error;
    filch_future *future = future_init(launch.task);
    if (timer)
        *timer = (filch_timer *)future;
    else
        future_release(future, REF_HANDLE);
    if (period_ns)
        launch_periodic(&launch, period_ns);
    else
        task_launch(&launch);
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
    return filch_timer_start_with(pool, timer, fn, arg, delay_ns, period_ns, nullptr);
}

int filch_timer_cancel(filch_timer *timer)
{
    return filch_future_cancel((filch_future *)timer);
}

int filch_timer_wait(filch_timer *timer, int64_t timeout)
{
    return filch_future_get((filch_future *)timer, nullptr, timeout);
}

void filch_timer_release(filch_timer *timer)
{
    filch_future_release((filch_future *)timer);
}
