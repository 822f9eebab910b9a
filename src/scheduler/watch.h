/* Watching: the notes that the scheduler takes for statistics, dumps and traces.
 *
 * With no trace on, a task costs two stores to its worker's own memory and a test of the mode, and
 * reads no clock. With a trace on, events go to the log in the thread's port; the manager, and the
 * rare caller without a port, share the scheduler's.
 */
#ifndef FILCH_SCHEDULER_WATCH_H
#define FILCH_SCHEDULER_WATCH_H

#include "scheduler/worker.h"

/* `port` is the calling thread's, or NULL. */
void record_event(struct scheduler *scheduler, struct port *port, enum event_kind kind,
                  uint64_t first, uint64_t second);
void record_queued(struct port *port, struct task task);
void record_plain_task(struct worker *worker, struct task task);
/* It copies the name, which may be NULL. */
void record_job(struct worker *worker, enum event_kind kind, const struct job *job, filch_fn fn,
                const char *name);
void record_end(struct worker *worker);

static inline bool is_traced(const struct scheduler *scheduler)
{
    return unlikely(scheduler_mode(scheduler) & MODE_TRACED);
}

static inline void watch_worker(struct worker *worker, enum event_kind kind)
{
    if (is_traced(worker->scheduler))
        record_event(worker->scheduler, worker->port, kind, 0, 0);
}

static inline void watch_decision(struct worker *subject, enum event_kind kind, int64_t detail)
{
    if (is_traced(subject->scheduler))
        record_event(subject->scheduler, NULL, kind, worker_index(subject), (uint64_t)detail);
}

/* Tasks. */

static inline void watch_plain_queued(unsigned mode, struct port *port, struct task task)
{
    if (unlikely(mode & MODE_TRACED))
        record_queued(port, task);
}

/* EVENT_QUEUED, before the job can be claimed; or EVENT_WITHDRAWN. */
static inline void watch_job(struct scheduler *scheduler, struct port *port, enum event_kind kind,
                             const struct job *job)
{
    if (is_traced(scheduler))
        record_event(scheduler, port, kind, (uintptr_t)job, 0);
}

static inline void watch_end(struct worker *worker)
{
    if (is_traced(worker->scheduler))
        record_end(worker);
}

static inline void watch_plain_begin(struct worker *worker, unsigned mode, struct task task)
{
    atomic_store_explicit(&worker->signs.plain_task, task.code, memory_order_relaxed);
    if (unlikely(mode & MODE_TRACED))
        record_plain_task(worker, task);
}

static inline void watch_plain_end(struct worker *worker)
{
    atomic_store_explicit(&worker->signs.plain_task, 0, memory_order_relaxed);
    watch_end(worker);
}

static inline void watch_fork_begin(struct worker *thief, struct frame *frame,
                                    const struct worker *victim, const filch_impl_slot *slot)
{
    frame->role = (uintptr_t)slot->thunk;
    if (is_traced(thief->scheduler))
        record_event(thief->scheduler, thief->port, EVENT_FORK, worker_index(victim), frame->role);
}

/* Stints and threads. */

/* It changes whenever the worker begins a task or a stolen fork. */
static inline uint64_t worker_starts(const struct worker *worker)
{
    return counter_read(&worker->started) + counter_read(&worker->steals);
}

static inline void watch_stint_begin(struct worker *worker, int64_t now)
{
    struct signs *signs = &worker->signs;
    stopwatch_start(&signs->busy, now);
    atomic_store_explicit(&signs->stint_began_at, now, memory_order_relaxed);
    atomic_store_explicit(&signs->starts_before_stint, worker_starts(worker), memory_order_relaxed);
}

/* Harmless outside a stint. */
static inline void watch_stint_end(struct worker *worker, int64_t now)
{
    stopwatch_stop(&worker->signs.busy, now);
}

void watch_arrive(struct worker *worker);
void watch_leave(struct worker *worker);

/* Returns a time since which the worker has begun nothing: when an onlooker first saw it so. */
int64_t watch_sight(struct worker *worker);

/* Blocking. Call the first before `blocking` is raised, and the second after it is lowered. */

void watch_block(struct worker *worker, struct cause cause);
void watch_unblock(struct worker *worker);

#endif
