#include "observe/stats.h"

#include "base/sized.h"

static uint64_t tally(const _Atomic(uint64_t) *number)
{
    return atomic_load_explicit(number, memory_order_relaxed);
}

/* Counters are read one after another, so under load a difference can come out below zero. */
static uint64_t excess(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static filch_worker_state stats_worker_state(const struct worker *worker)
{
    switch (worker_activity(worker)) {
    case WORKER_BUSY:
        return worker_slot(worker) == SLOT_HELD ? FILCH_WORKER_RUNNING : FILCH_WORKER_BLOCKED;
    case WORKER_SEARCHING:
        return FILCH_WORKER_SEARCHING;
    case WORKER_PARKED:
        return FILCH_WORKER_PARKED;
    default:
        return FILCH_WORKER_ABSENT;
    }
}

static filch_worker_stats read_worker(const struct worker *worker, int64_t now)
{
    uint64_t cancelled = counter_read(&worker->cancelled);
    uint64_t busy = stopwatch_read(&worker->signs.busy, now);
    int64_t queued = deque_size(&worker->deque);
    return (filch_worker_stats){.index = worker->number,
                                .is_caller = worker->is_guest,
                                .state = stats_worker_state(worker),
                                .tasks_queued = queued > 0 ? (uint64_t)queued : 0,
                                .tasks_run = excess(counter_read(&worker->finished), cancelled),
                                .tasks_cancelled = cancelled,
                                .steals = counter_read(&worker->steals),
                                .failed_steals = counter_read(&worker->failed_steals),
                                .wakeups = counter_read(&worker->wakeups),
                                .barriers = counter_read(&worker->barriers),
                                .busy_ns = busy,
                                .idle_ns = excess(stopwatch_read(&worker->signs.alive, now), busy)};
}

static void add_worker(filch_stats *stats, filch_worker_stats worker)
{
    stats->tasks_run += worker.tasks_run;
    stats->tasks_cancelled += worker.tasks_cancelled;
    stats->steals += worker.steals;
    stats->failed_steals += worker.failed_steals;
    stats->wakeups += worker.wakeups;
    stats->barriers += worker.barriers;
    stats->busy_ns += worker.busy_ns;
    stats->idle_ns += worker.idle_ns;
    if (worker.is_caller)
        return;
    stats->workers_busy +=
        worker.state == FILCH_WORKER_RUNNING || worker.state == FILCH_WORKER_BLOCKED;
    stats->workers_blocked += worker.state == FILCH_WORKER_BLOCKED;
    stats->workers_parked += worker.state == FILCH_WORKER_PARKED;
}

filch_stats stats_of_pool(const filch_pool *pool)
{
    const struct scheduler *scheduler = &pool->scheduler;
    filch_stats stats = {.workers_alive =
                             atomic_load_explicit(&pool->crew.alive, memory_order_relaxed),
                         .tasks_cancelled = tally(&scheduler->cancelled_in_call),
                         .threads_started = counter_read(&pool->crew.started),
                         .threads_retired = counter_read(&pool->crew.retired),
                         .saturations = tally(&scheduler->saturations)};

    uint64_t submitted = tally(&scheduler->submitted_without_port);
    for (unsigned i = 0; i < table_count(&scheduler->ports); i++)
        submitted += counter_read(&port_at(scheduler, i)->submitted);
    uint64_t taken = stats.tasks_cancelled;
    int64_t now = clock_now();
    for (unsigned i = 0; i < table_count(&scheduler->workers); i++) {
        taken += counter_read(&worker_at(scheduler, i)->started);
        add_worker(&stats, read_worker(worker_at(scheduler, i), now));
    }
    stats.tasks_queued = excess(submitted, taken);
    return stats;
}

int filch_pool_stats_sized(filch_pool *pool, filch_stats *out, size_t size)
{
    int error = out ? pool_resolve(thread_self(), &pool) : -EINVAL;
    if (error)
        return error;
    filch_stats stats = stats_of_pool(pool);
    sized_copy(out, size, &stats, sizeof stats);
    return 0;
}

int(filch_pool_stats)(filch_pool *pool, filch_stats *stats)
{
    return filch_pool_stats_sized(pool, stats, SIZE_THROUGH(filch_stats, idle_ns));
}

int filch_pool_worker_stats_sized(filch_pool *pool, filch_worker_stats *out, size_t capacity,
                                  size_t *count, size_t size)
{
    int error = count && (out || !capacity) ? pool_resolve(thread_self(), &pool) : -EINVAL;
    if (error)
        return error;
    unsigned workers = table_count(&pool->scheduler.workers), own = 0;
    for (unsigned i = 0; i < workers; i++)
        own += !worker_at(&pool->scheduler, i)->is_guest;

    int64_t now = clock_now();
    for (unsigned i = 0; i < workers; i++) {
        filch_worker_stats stats = read_worker(worker_at(&pool->scheduler, i), now);
        size_t place = stats.is_caller ? own + stats.index : stats.index;
        if (place < capacity)
            sized_copy((char *)out + place * size, size, &stats, sizeof stats);
    }
    *count = workers;
    return 0;
}

int(filch_pool_worker_stats)(filch_pool *pool, filch_worker_stats *stats, size_t capacity,
                             size_t *count)
{
    return filch_pool_worker_stats_sized(pool, stats, capacity, count,
                                         SIZE_THROUGH(filch_worker_stats, idle_ns));
}
