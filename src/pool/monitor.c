#include "pool/monitor.h"

#include "pool/pool.h"
#include "scheduler/watch.h"

enum {
    SHORTEST_INTERVAL = 150 * MICROSECOND,
    LONGEST_INTERVAL = 5 * MILLISECOND,
    ALERT_TIME = 50 * MILLISECOND, /* tasks that have blocked are likely to block again */
    BLOCKED_AFTER = 350 * MICROSECOND,
    /* For when the kernel cannot be asked, or a thread that may hold the lock is short of a CPU. */
    SURELY_BLOCKED_AFTER = 20 * MILLISECOND,
    COMPUTING_PERCENT = 50, /* of one CPU */
    BUSY_POLL_WEIGHT = 8    /* so that a thread which computes in rare time slices makes no lull */
};

/* Of the threads that hold a slot. */
struct findings {
    int64_t cpu_percent; /* together, since the last poll */
    bool some_rest;      /* use little CPU, and are not known to want more */
    bool some_may_want_cpu;
    bool some_starve; /* want it, and have had none since the last poll */
};

static bool change_slot(struct worker *worker, enum slot from, enum slot to)
{
    int expected = (int)from;
    return atomic_compare_exchange_strong_explicit(&worker->slot, &expected, (int)to,
                                                   memory_order_relaxed, memory_order_relaxed);
}

/* The slot is counted first, because the worker may give it back at any moment. */
static void return_slot(struct worker *worker)
{
    watch_decision(worker, EVENT_UNSTALL, 0);
    idle_take_slot(&worker->scheduler->idle);
    if (!change_slot(worker, SLOT_STALLED, SLOT_HELD))
        scheduler_give_slot(worker->scheduler);
}

static void observe(struct worker *worker, int64_t now, struct findings *findings)
{
    struct observation *seen = &worker->seen_by_manager;
    enum slot slot = worker_slot(worker);
    seen->is_suspect = false;
    if (worker_activity(worker) != WORKER_BUSY || (slot != SLOT_HELD && slot != SLOT_STALLED))
        return;

    watch_sight(worker);
    uint64_t identity = atomic_load_explicit(&worker->identity, memory_order_relaxed);
    int64_t cpu_time = thread_cpu_time(identity);
    bool moved = cpu_time != seen->cpu_time;
    int64_t percent = cpu_time < 0 ? 100 : 100 * (cpu_time - seen->cpu_time) / (now - seen->at + 1);
    bool computes = percent > COMPUTING_PERCENT;
    seen->cpu_time = cpu_time;
    seen->at = now;
    if (moved)
        seen->still_since = now;
    if (slot == SLOT_STALLED) {
        if (computes)
            return_slot(worker);
        return;
    }
    findings->cpu_percent += percent > 0 ? percent : 0;
    if (computes)
        return;

    enum thread_run_state state = thread_run_state(identity);
    seen->is_suspect = state != THREAD_RUNNABLE;
    findings->some_rest |= seen->is_suspect;
    findings->some_may_want_cpu |= state != THREAD_ASLEEP;
    findings->some_starve |= state == THREAD_RUNNABLE && !moved;
}

/* A thread that keeps waking looks busy or starved at some polls, so those only set the lull back.
 */
static bool lull_is_long(struct monitor *monitor, const struct findings *findings, int64_t elapsed)
{
    int weight = findings->cpu_percent > COMPUTING_PERCENT ? -BUSY_POLL_WEIGHT
                 : findings->some_starve                   ? -1
                                                           : 1;
    monitor->lull += weight * time_min(elapsed, LONGEST_INTERVAL);
    if (monitor->lull < 0)
        monitor->lull = 0;
    return monitor->lull >= SURELY_BLOCKED_AFTER;
}

/* True if a thread may be asleep, so that another look is worth taking soon. */
static bool poll_workers(struct scheduler *scheduler, struct monitor *monitor, int64_t now,
                         int64_t elapsed)
{
    unsigned count = roster_count(&scheduler->workers);
    struct findings findings = {0};
    for (unsigned i = 0; i < count; i++)
        observe(worker_at(scheduler, i), now, &findings);

    int64_t patience = lull_is_long(monitor, &findings, elapsed) ? 0
                       : findings.some_may_want_cpu              ? SURELY_BLOCKED_AFTER
                                                                 : BLOCKED_AFTER;
    for (unsigned i = 0; i < count; i++) {
        struct worker *worker = worker_at(scheduler, i);
        const struct observation *seen = &worker->seen_by_manager;
        if (seen->is_suspect && now - seen->still_since >= patience &&
            change_slot(worker, SLOT_HELD, SLOT_STALLED)) {
            monitor->stalled_at = now;
            monitor->lull = 0;
            watch_decision(worker, EVENT_STALL, now - seen->still_since);
            scheduler_give_slot(scheduler);
        }
    }
    return findings.some_rest || monitor->lull > 0;
}

int64_t monitor_service(filch_pool *pool, int64_t now)
{
    struct scheduler *scheduler = &pool->scheduler;
    struct monitor *monitor = &pool->monitor;
    uint64_t word = idle_read(&scheduler->idle);
    if (!(word & IDLE_WATCHED))
        return FILCH_FOREVER;
    if (!monitor->watching) {
        /* A watch hard on the last keeps its pace, so that bursts do not speed it up. */
        if (now - monitor->polled_at > LONGEST_INTERVAL || !monitor->interval)
            monitor->interval = SHORTEST_INTERVAL;
        monitor->watching = true;
        monitor->lull = 0;
        monitor->polled_at = now;
    }
    if (now < monitor->polled_at + monitor->interval)
        return monitor->polled_at + monitor->interval;

    int64_t elapsed = now - monitor->polled_at;
    monitor->polled_at = now;
    monitor->interval = time_min(2 * monitor->interval, LONGEST_INTERVAL);
    if (!idle_is_worth_watching(word) || !scheduler_has_work(scheduler)) {
        monitor->watching = false;
        idle_end_watch(&scheduler->idle);
        scheduler_look_again(scheduler);
        return FILCH_FOREVER;
    }
    if (poll_workers(scheduler, monitor, now, elapsed) || now - monitor->stalled_at < ALERT_TIME)
        monitor->interval = SHORTEST_INTERVAL;
    return now + monitor->interval;
}
