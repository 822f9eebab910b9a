/* Snapshots of a pool's counters and threads. */
#include "task/inspect.h"

#include "scheduler/quiescence.h"
#include "scheduler/registry.h"

#define RELAXED(variable) atomic_load_explicit(&(variable), memory_order_relaxed)

void inspect_each_pool(void (*visit)(struct scheduler *pool, void *context), void *context)
{
    registry_walk(visit, context);
}

struct pool_snapshot inspect_pool(const struct scheduler *pool)
{
    static const enum pool_condition conditions[] = {
        [POOL_OPEN] = SEEN_OPEN,          [POOL_PAUSED] = SEEN_PAUSED,
        [POOL_DRAINING] = SEEN_SHUT_DOWN, [POOL_DISCARDING] = SEEN_DISCARDING,
        [POOL_STOPPED] = SEEN_SHUT_DOWN,  [POOL_ORPHANED] = SEEN_ORPHANED};
    return (struct pool_snapshot){.name = pool->options.name,
                                  .id = pool->id,
                                  .condition = conditions[mode_lifecycle(scheduler_mode(pool))],
                                  .parallelism = RELAXED(pool->threads.parallelism),
                                  .max_workers = RELAXED(pool->threads.max_workers),
                                  .workers_alive = RELAXED(pool->threads.alive),
                                  .workers = table_count(&pool->workers),
                                  .producers = table_count(&pool->producers),
                                  .periodic_timers = RELAXED(pool->periodic_timers),
                                  .tasks_submitted = tasks_submitted(pool),
                                  .cancelled_in_call = RELAXED(pool->cancelled_in_call),
                                  .threads_started = RELAXED(pool->threads.started),
                                  .threads_retired = counter_read(&pool->threads.retired),
                                  .saturations = RELAXED(pool->saturations)};
}

static filch_worker_state state_of(enum activity activity, enum permit permit)
{
    switch (activity) {
    case WORKER_BUSY:
        return permit == PERMIT_YIELDED || permit == PERMIT_REVOKED ? FILCH_WORKER_BLOCKED
                                                                    : FILCH_WORKER_RUNNING;
    case WORKER_SEARCHING:
        return FILCH_WORKER_SEARCHING;
    case WORKER_PARKED:
        return FILCH_WORKER_PARKED;
    default:
        return FILCH_WORKER_ABSENT;
    }
}

struct worker_snapshot inspect_worker(const struct scheduler *pool, unsigned index, int64_t now)
{
    const struct worker *worker = worker_at(pool, index);
    const struct worker_status *status = &worker->status;
    enum permit permit = worker_permit(worker);
    uint64_t cancelled = counter_read(&status->cancelled);
    uint64_t busy = stopwatch_read(&status->busy, now);
    int64_t queued = deque_size(&worker->deque);
    return (struct worker_snapshot){
        .stats = {.index = worker->number,
                  .is_caller = worker->is_caller,
                  .state = state_of(worker_activity(worker), permit),
                  .tasks_queued = queued > 0 ? (uint64_t)queued : 0,
                  .tasks_run = count_excess(counter_read(&status->finished), cancelled),
                  .tasks_cancelled = cancelled,
                  .steals = counter_read(&status->steals),
                  .failed_steals = counter_read(&status->failed_steals),
                  .wakeups = counter_read(&status->wakeups),
                  .barriers = counter_read(&status->barriers),
                  .busy_ns = busy,
                  .idle_ns = count_excess(stopwatch_read(&status->alive, now), busy)},
        .tasks_started = counter_read(&status->started),
        .producer = worker->producer->index,
        .is_revoked = permit == PERMIT_REVOKED,
        .parked_at = RELAXED(worker->parked_at)};
}

static int thief_of(const struct scheduler *pool, const void *awaited_slot)
{
    filch_impl_slot slot;
    if (!memory_peek(&slot, awaited_slot, sizeof slot))
        return -1;
    uint64_t index = (fork_slot_theft(&slot) >> 32) - 1;
    return index < table_count(&pool->workers) ? (int)index : -1;
}

struct thread_snapshot inspect_thread(const struct scheduler *pool, unsigned producer)
{
    const struct producer *owned = producer_at(pool, producer);
    const struct worker *caller = producer_worker(owned);
    struct thread_snapshot thread = {.identity = RELAXED(owned->identity),
                                     .is_outside =
                                         RELAXED(owned->owner) &&
                                         (!caller || worker_activity(caller) == WORKER_ABSENT),
                                     .waits_for = (enum wait_kind)RELAXED(owned->wait.kind),
                                     .awaited = RELAXED(owned->wait.object),
                                     .waits_since = RELAXED(owned->wait.since)};
    thread.thief = thread.waits_for == WAIT_FORK ? thief_of(pool, thread.awaited) : -1;
    return thread;
}

struct start_time inspect_start_time(struct scheduler *pool, unsigned index, int64_t now)
{
    struct worker *worker = worker_at(pool, index);
    int64_t seen_at = worker_note_sighting(worker, now);
    /* A caller's time is not measured. */
    if (worker->is_caller)
        return (struct start_time){0, seen_at};
    int64_t busy_since = RELAXED(worker->status.busy_since);
    bool is_first = worker_starts(worker) == RELAXED(worker->status.starts_before_busy) + 1;
    return (struct start_time){busy_since, is_first ? busy_since : seen_at};
}

void inspect_set_traced(struct scheduler *pool, bool is_traced)
{
    if (is_traced)
        atomic_fetch_or_explicit(&pool->mode, MODE_TRACED, memory_order_relaxed);
    else
        atomic_fetch_and_explicit(&pool->mode, ~(unsigned)MODE_TRACED, memory_order_relaxed);
}

struct trace_window *inspect_trace_window(struct scheduler *pool)
{
    return &pool->trace_window;
}

struct event_log *inspect_producer_log(const struct scheduler *pool, unsigned producer)
{
    return &producer_at(pool, producer)->events;
}

struct event_log *inspect_shared_log(struct scheduler *pool)
{
    return &pool->events;
}
