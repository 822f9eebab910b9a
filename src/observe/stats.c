#include "observe/stats.h"

#include "base/sized.h"
#include "platform/platform.h"
#include "task/inspect.h"

static void add_worker(filch_stats *stats, const filch_worker_stats *worker)
{
    stats->tasks_run += worker->tasks_run;
    stats->tasks_cancelled += worker->tasks_cancelled;
    stats->steals += worker->steals;
    stats->failed_steals += worker->failed_steals;
    stats->wakeups += worker->wakeups;
    stats->barriers += worker->barriers;
    stats->busy_ns += worker->busy_ns;
    stats->idle_ns += worker->idle_ns;
    if (worker->is_caller)
        return;
    stats->workers_busy +=
        worker->state == FILCH_WORKER_RUNNING || worker->state == FILCH_WORKER_BLOCKED;
    stats->workers_blocked += worker->state == FILCH_WORKER_BLOCKED;
    stats->workers_parked += worker->state == FILCH_WORKER_PARKED;
}

filch_stats stats_of_pool(const struct scheduler *pool)
{
    struct pool_snapshot snapshot = inspect_pool(pool);
    filch_stats stats = {.workers_alive = snapshot.workers_alive,
                         .tasks_cancelled = snapshot.cancelled_in_call,
                         .threads_started = snapshot.threads_started,
                         .threads_retired = snapshot.threads_retired,
                         .saturations = snapshot.saturations};
    uint64_t taken = snapshot.cancelled_in_call;
    int64_t now = clock_now();
    for (unsigned i = 0; i < snapshot.workers; i++) {
        struct worker_snapshot worker = inspect_worker(pool, i, now);
        taken += worker.tasks_started;
        add_worker(&stats, &worker.stats);
    }
    stats.tasks_queued = count_excess(snapshot.tasks_submitted, taken);
    return stats;
}

size_t stats_of_workers(const struct scheduler *pool, filch_worker_stats *out, size_t capacity,
                        size_t size)
{
    int64_t now = clock_now();
    unsigned workers = inspect_pool(pool).workers, own = 0;
    for (unsigned i = 0; i < workers; i++)
        own += !inspect_worker(pool, i, now).stats.is_caller;
    for (unsigned i = 0; i < workers; i++) {
        filch_worker_stats stats = inspect_worker(pool, i, now).stats;
        size_t place = stats.is_caller ? own + stats.index : stats.index;
        if (place < capacity)
            sized_copy((char *)out + place * size, size, &stats, sizeof stats);
    }
    return workers;
}
