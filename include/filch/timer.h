/** @file
 * Timers: delayed and periodic tasks that can be cancelled.
 *
 * | Call                | Pending one-shot timer or delay | Periodic timer                     |
 * |---------------------|---------------------------------|------------------------------------|
 * | filch_pool_wait()   | waits until it has run          | waits only for a run that is due   |
 * | pause               | runs after the resume, if due   | one run after the resume, if due   |
 * | drain, destroy      | waits until it has run          | cancelled                          |
 * | discard             | cancelled                       | cancelled                          |
 */
#ifndef FILCH_TIMER_H
#define FILCH_TIMER_H

#include <filch/task.h>

/** Runs `fn(arg)` as a task after `delay_ns`, never earlier, and then every `period_ns` unless that
 * is 0. Runs are due at whole periods after the first, so they do not drift. They never overlap:
 * those that fall due while one is queued or running are skipped. `timer` may be NULL if no handle
 * is wanted; otherwise it is set before the first run.
 * @return 0; `-EINVAL` for a NULL `fn` or a negative time; `-ENOMEM`; `-ESHUTDOWN`. */
FILCH_API int filch_timer_start(filch_pool *pool, filch_timer **timer, filch_fn fn, void *arg,
                                int64_t delay_ns, int64_t period_ns);

/** Like filch_timer_start(), with options. `done` runs once, when the timer ends: a periodic timer
 * always ends with `-ECANCELED`. A `delay_ns` in the options, or a group for a periodic timer,
 * gives `-EINVAL`. */
FILCH_API int filch_timer_start_with(filch_pool *pool, filch_timer **timer, filch_fn fn, void *arg,
                                     int64_t delay_ns, int64_t period_ns,
                                     const filch_task_options *options);

/** Stops the timer without waiting. Its own task may call this.
 * @return 0 if it has ended in this call, which ran `done`; `-EBUSY` if a run is under way, which
 * is the last; `-EALREADY` if it had ended; `-EINVAL`. */
FILCH_API int filch_timer_cancel(filch_timer *timer);

/** Waits until the timer has ended and `done` has returned. @return As filch_future_get(). */
FILCH_API int filch_timer_wait(filch_timer *timer, int64_t timeout);

/** Frees the handle. The timer goes on unless it was cancelled. */
FILCH_API void filch_timer_release(filch_timer *timer);

/** @cond */
FILCH_API int filch_timer_start_with_sized(filch_pool *pool, filch_timer **timer, filch_fn fn,
                                           void *arg, int64_t delay_ns, int64_t period_ns,
                                           const filch_task_options *options, size_t size);
#define filch_timer_start_with(...)                                                                \
    filch_timer_start_with_sized(__VA_ARGS__, sizeof(filch_task_options))
/** @endcond */

#endif
