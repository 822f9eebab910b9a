/* The manager's side of deferred loops; see scheduler/board.h. */
#include "pool/pool.h"
#include "scheduler/notify.h"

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
    /* Orders the watch before the loops; pairs with the fence in loop_owner.c's open_loop. */
    fence_full();
    look_again(scheduler);
    monitor->watch_due = goes_on ? now + WATCH_INTERVAL : 0;
    return goes_on ? monitor->watch_due : FILCH_FOREVER;
}
