#include "scheduler/quiescence.h"

#include "scheduler/wait.h"

bool quiescence_reached(const struct scheduler *scheduler)
{
    /* These pair with the releases in quiescence_count_cancelled and worker_end_stint. */
    uint64_t finished = atomic_load_explicit(&scheduler->cancelled_in_call, memory_order_acquire);
    for (unsigned i = 0; i < roster_count(&scheduler->workers); i++)
        finished += atomic_load_explicit(&worker_at(scheduler, i)->settled, memory_order_acquire);

    /* Between the sums, since tasks start timers and timers submit tasks. Pairs with the release in
     * task/timer.c. */
    if ((scheduler_mode(scheduler) & MODE_CLOSED) &&
        atomic_load_explicit(&scheduler->periodic_timers, memory_order_acquire))
        return false;

    /* Pairs with the release in submission_uncount. */
    uint64_t submitted =
        atomic_load_explicit(&scheduler->submitted_without_port, memory_order_acquire);
    for (unsigned i = 0; i < roster_count(&scheduler->ports); i++)
        submitted += counter_read(&port_at(scheduler, i)->submitted);
    return finished == submitted;
}

static bool is_quiescent(void *scheduler)
{
    return quiescence_reached(scheduler);
}

bool quiescence_await(struct scheduler *scheduler, int64_t timeout)
{
    if (!quiescence_reached(scheduler) &&
        !wait_until(scheduler, (struct cause){CAUSE_POOL, scheduler}, quiescence_key(scheduler),
                    is_quiescent, scheduler, timeout))
        return false;
    annotate_acquire(quiescence_key(scheduler));
    return true;
}

void quiescence_count_cancelled(struct scheduler *scheduler)
{
    annotate_release(quiescence_key(scheduler));
    /* Publishes what `done` wrote; pairs with the acquire in quiescence_reached. */
    atomic_fetch_add_explicit(&scheduler->cancelled_in_call, 1, memory_order_release);
    fence_after_rmw();
    quiescence_check(scheduler);
}
