/* The manager's side of deferred loops; see scheduler/board.h. */
#include "pool/pool.h"
#include "scheduler/notify.h"

/* Most loops that are seen open end in a moment, and a worker would be woken in vain. */
static bool some_loop_lasts(const struct scheduler *scheduler)
{
    int64_t deadline = clock_now() + WAKE_DELAY;
    FOR_EACH_PRODUCER (producer, scheduler, listed)
        if (producer_worker(producer) &&
            boards_offer_work_until(&producer_worker(producer)->boards, deadline))
            return true;
    return false;
}

/* Then whoever frees one looks at every queue. */
static bool awaits_a_permit(uint64_t word)
{
    return (word & IDLE_BACKLOG) && idle_running(word) >= idle_limit(word);
}

int64_t monitor_deferred_loops(filch_pool *pool, int64_t now)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    struct monitor *monitor = &pool->monitor;
    int watch = atomic_load_explicit(&scheduler->watch, memory_order_relaxed);
    if (watch == WATCH_OFF)
        return FILCH_FOREVER;
    if (!monitor->watch_due)
        monitor->watch_due = now + WATCH_INTERVAL;
    if (now < monitor->watch_due)
        return monitor->watch_due;

    if (watch == WATCH_WANTED)
        monitor->watch_end = now + WATCH_SPAN;
    bool goes_on = now < monitor->watch_end;
    /* It fails if a loop has just been deferred, and then the watch goes on. */
    goes_on |= !atomic_compare_exchange_strong_explicit(&scheduler->watch, &watch,
                                                        goes_on ? WATCH_ON : WATCH_OFF,
                                                        memory_order_relaxed, memory_order_relaxed);
    /* Orders the watch before the loops and the idle word; pairs with their writers' fences. */
    fence_full();
    if (!awaits_a_permit(idle_read(&scheduler->idle)) && some_loop_lasts(scheduler))
        notify_joiners_and_workers(scheduler);
    monitor->watch_due = goes_on ? now + WATCH_INTERVAL : 0;
    return goes_on ? monitor->watch_due : FILCH_FOREVER;
}
