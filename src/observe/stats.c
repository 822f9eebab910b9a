#include "observe/stats.h"

#include "base/sized.h"
#include "scheduler/quiescence.h"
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

static filch_worker_state stats_worker_state(const struct worker *worker)
{
    switch (worker_activity(worker)) {
    case WORKER_BUSY:
        return worker_permit(worker) == PERMIT_YIELDED || worker_permit(worker) == PERMIT_REVOKED
                   ? FILCH_WORKER_BLOCKED
                   : FILCH_WORKER_RUNNING;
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
    uint64_t cancelled = counter_read(&worker->status.cancelled);
    uint64_t busy = stopwatch_read(&worker->status.busy, now);
    int64_t queued = deque_size(&worker->deque);
    return (filch_worker_stats){
        .index = worker->number,
        .is_caller = worker->is_caller,
        .state = stats_worker_state(worker),
        .tasks_queued = queued > 0 ? (uint64_t)queued : 0,
        .tasks_run = excess(counter_read(&worker->status.finished), cancelled),
        .tasks_cancelled = cancelled,
        .steals = counter_read(&worker->status.steals),
        .failed_steals = counter_read(&worker->status.failed_steals),
        .wakeups = counter_read(&worker->status.wakeups),
        .barriers = counter_read(&worker->status.barriers),
        .busy_ns = busy,
        .idle_ns = excess(stopwatch_read(&worker->status.alive, now), busy)};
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

filch_stats stats_of_pool(const struct scheduler *scheduler)
{
    filch_stats stats = {.workers_alive =
                             atomic_load_explicit(&scheduler->threads.alive, memory_order_relaxed),
                         .tasks_cancelled = tally(&scheduler->cancelled_in_call),
                         .threads_started = counter_read(&scheduler->threads.started),
                         .threads_retired = counter_read(&scheduler->threads.retired),
                         .saturations = tally(&scheduler->saturations)};

    uint64_t submitted = tasks_submitted(scheduler);
    uint64_t taken = stats.tasks_cancelled;
    int64_t now = clock_now();
    for (unsigned i = 0; i < table_count(&scheduler->workers); i++) {
        taken += counter_read(&worker_at(scheduler, i)->status.started);
        add_worker(&stats, read_worker(worker_at(scheduler, i), now));
    }
    stats.tasks_queued = excess(submitted, taken);
    return stats;
}

size_t stats_of_workers(const struct scheduler *pool, filch_worker_stats *out, size_t capacity,
                        size_t size)
{
    unsigned workers = table_count(&pool->workers), own = 0;
    for (unsigned i = 0; i < workers; i++)
        own += !worker_at(pool, i)->is_caller;

    int64_t now = clock_now();
    for (unsigned i = 0; i < workers; i++) {
        filch_worker_stats stats = read_worker(worker_at(pool, i), now);
        size_t place = stats.is_caller ? own + stats.index : stats.index;
        if (place < capacity)
            sized_copy((char *)out + place * size, size, &stats, sizeof stats);
    }
    return workers;
}
