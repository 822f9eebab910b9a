#include "scheduler/watch.h"

#include <string.h>

void record_event(struct scheduler *scheduler, struct port *port, enum event_kind kind,
                  uint64_t first, uint64_t second)
{
    uint64_t payload[] = {first, second};
    size_t length = kind <= EVENT_WITHDRAWN ? 1 : 2;
    if (port) {
        event_log_append(&port->events, kind, payload, length);
    } else if (!scheduler_is_orphaned(scheduler)) {
        pthread_mutex_lock(&scheduler->events_lock);
        event_log_append(&scheduler->events, kind, payload, length);
        pthread_mutex_unlock(&scheduler->events_lock);
    }
}

/* A plain task has no identity, so those with the same function and argument share a key. */
static uint64_t plain_key(struct task task)
{
    return task.code * UINT64_C(0x9e3779b97f4a7c15) + (uintptr_t)task.arg;
}

void record_queued(struct port *port, struct task task)
{
    event_log_append(&port->events, EVENT_QUEUED, (uint64_t[]){plain_key(task)}, 1);
}

void record_plain_task(struct worker *worker, struct task task)
{
    bool is_discarded = scheduler_mode(worker->scheduler) & MODE_DISCARDING;
    event_log_append(&worker->port->events, is_discarded ? EVENT_CANCELLED : EVENT_TASK,
                     (uint64_t[]){plain_key(task), task.code}, 2);
}

void record_job(struct worker *worker, enum event_kind kind, const struct job *job, filch_fn fn,
                const char *name)
{
    uint64_t payload[2 + EVENT_NAME_WORDS];
    payload[0] = (uintptr_t)job;
    payload[1] = (uintptr_t)fn;
    size_t bytes = name ? strnlen(name, EVENT_NAME_WORDS * sizeof *payload) : 0;
    size_t length = 2 + (bytes + sizeof *payload - 1) / sizeof *payload;
    if (bytes) {
        payload[length - 1] = 0;
        memcpy(&payload[2], name, bytes);
    }
    event_log_append(&worker->port->events, kind, payload, length);
}

void record_end(struct worker *worker)
{
    event_log_append(&worker->port->events, EVENT_END, NULL, 0);
}

void watch_arrive(struct worker *worker)
{
    stopwatch_start(&worker->signs.alive, clock_now());
    watch_worker(worker, EVENT_ARRIVE);
}

void watch_leave(struct worker *worker)
{
    int64_t now = clock_now();
    watch_stint_end(worker, now);
    stopwatch_stop(&worker->signs.alive, now);
    watch_worker(worker, EVENT_LEAVE);
}

int64_t watch_sight(struct worker *worker)
{
    struct signs *signs = &worker->signs;
    /* This and the release below order one onlooker's note before the next one's. */
    if (atomic_exchange_explicit(&signs->is_being_sighted, true, memory_order_acquire))
        return FILCH_FOREVER;
    uint64_t starts = worker_starts(worker);
    if (starts != signs->sighted_starts || !signs->sighted_at) {
        signs->sighted_starts = starts;
        signs->sighted_at = clock_now();
    }
    int64_t since = signs->sighted_at;
    atomic_store_explicit(&signs->is_being_sighted, false, memory_order_release);
    return since;
}

void watch_block(struct worker *worker, struct cause cause)
{
    struct signs *signs = &worker->signs;
    if (!worker->blocking || cause.kind != CAUSE_REGION) {
        atomic_store_explicit(&signs->blocked_at, clock_now(), memory_order_relaxed);
        atomic_store_explicit(&signs->cause_object, cause.object, memory_order_relaxed);
        atomic_store_explicit(&signs->cause_kind, (int)cause.kind, memory_order_relaxed);
    }
    if (!worker->blocking && is_traced(worker->scheduler))
        record_event(worker->scheduler, worker->port, EVENT_BLOCK, cause.kind, 0);
}

void watch_unblock(struct worker *worker)
{
    /* Only a blocking region can have something inside it. */
    atomic_store_explicit(&worker->signs.cause_kind, CAUSE_REGION, memory_order_relaxed);
    if (!worker->blocking)
        watch_worker(worker, EVENT_UNBLOCK);
}
