#include <filch/stats.h>

#include "base/sized.h"
#include "pool/pool.h"
#include "scheduler/worker.h"

static uint64_t tally(const _Atomic(uint64_t) *number)
{
    return atomic_load_explicit(number, memory_order_relaxed);
}

/* Counters are read one after another, so under load a difference can come out below zero. */
static uint64_t excess(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static void add_worker(filch_stats *stats, const struct worker *worker)
{
    uint64_t cancelled = counter_read(&worker->cancelled);
    stats->tasks_run += excess(counter_read(&worker->finished), cancelled);
    stats->tasks_cancelled += cancelled;
    stats->steals += counter_read(&worker->steals);
    stats->failed_steals += counter_read(&worker->failed_steals);
    stats->wakeups += counter_read(&worker->wakeups);
    stats->barriers += counter_read(&worker->barriers);
    if (worker->is_guest)
        return;
    bool busy = worker_activity(worker) == WORKER_BUSY;
    stats->workers_busy += busy;
    stats->workers_blocked += busy && worker_slot(worker) != SLOT_HELD;
    stats->workers_parked += worker_activity(worker) == WORKER_PARKED;
}

int filch_pool_stats_sized(filch_pool *pool, filch_stats *out, size_t size)
{
    int error = out ? pool_resolve(thread_self(), &pool) : -EINVAL;
    if (error)
        return error;
    const struct scheduler *scheduler = &pool->scheduler;
    filch_stats stats = {.workers_alive =
                             atomic_load_explicit(&pool->crew.alive, memory_order_relaxed),
                         .tasks_cancelled = tally(&scheduler->cancelled_in_call),
                         .threads_started = counter_read(&pool->crew.started),
                         .threads_retired = counter_read(&pool->crew.retired),
                         .saturations = tally(&scheduler->saturations)};

    uint64_t submitted = tally(&scheduler->submitted_without_port);
    for (unsigned i = 0; i < roster_count(&scheduler->ports); i++)
        submitted += counter_read(&port_at(scheduler, i)->submitted);
    uint64_t taken = stats.tasks_cancelled;
    for (unsigned i = 0; i < roster_count(&scheduler->workers); i++) {
        taken += counter_read(&worker_at(scheduler, i)->started);
        add_worker(&stats, worker_at(scheduler, i));
    }
    stats.tasks_queued = excess(submitted, taken);
    sized_copy(out, size, &stats, sizeof stats);
    return 0;
}

int(filch_pool_stats)(filch_pool *pool, filch_stats *stats)
{
    return filch_pool_stats_sized(pool, stats, SIZE_THROUGH(filch_stats, saturations));
}
