#include "pool/monitor.h"

#include "pool/pool.h"
#include "scheduler/notify.h"

/* Returns when the next poll is due. */
static int64_t poll(filch_pool *pool, int64_t now)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    struct monitor *monitor = &pool->monitor;
    uint64_t word = idle_read(&scheduler->idle);
    bool has_work = scheduler_has_work(scheduler), is_alert = false, is_growing = false;
    bool work_waits = (word & IDLE_MONITORED) && has_work && idle_is_worth_monitoring(word);
    if (!work_waits && (word & IDLE_MONITORED)) {
        idle_end_monitoring(&scheduler->idle);
        look_again(scheduler);
    }
    if (work_waits || monitor->blocking.bonus)
        is_growing = monitor_blocking(pool, work_waits, now, &is_alert);
    if (work_waits)
        is_growing |= monitor_deadlock(pool, now);
    else
        monitor->deadlock.since = 0;

    int64_t done_at = clock_now();
    monitor->interval = monitor->blocking.is_first_poll && !is_growing
                            ? LONG_BLOCK
                            : next_poll_interval(monitor->interval, done_at - now,
                                                 is_alert && work_waits, is_growing);
    monitor->blocking.is_first_poll = false;
    monitor->polled_at = done_at;
    monitor->is_polling = work_waits;
    return work_waits || monitor->blocking.bonus ? done_at + monitor->interval : FILCH_FOREVER;
}

int64_t monitor_service(filch_pool *pool, int64_t now)
{
    struct monitor *monitor = &pool->monitor;
    bool is_monitored = idle_read(&pool_scheduler(pool)->idle) & IDLE_MONITORED;
    if (is_monitored && !monitor->is_polling) {
        /* Monitoring that follows hard on the last keeps its pace, or bursts would speed it up. */
        monitor->blocking.is_first_poll =
            monitor_has_rested(&monitor->blocking, monitor->polled_at, now);
        if (monitor->blocking.is_first_poll)
            monitor->interval = 0;
        else if (!monitor->interval || monitor->blocking.bonus)
            monitor->interval = SHORTEST_POLL;
        monitor->is_polling = true;
        monitor->polled_at = now;
    }
    int64_t next = FILCH_FOREVER;
    if (is_monitored || monitor->blocking.bonus) {
        next = monitor->polled_at + monitor->interval;
        if (now >= next)
            next = poll(pool, now);
    }
    monitor_lower_cap(pool);
    return time_min(next, monitor_urgent_work(pool, now));
}
