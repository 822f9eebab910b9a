/* The events that the scheduler records for a trace.
 *
 * With no trace on, each costs a test of the mode. With one, events go to the log in the thread's
 * producer; the manager, and the rare thread without a producer, share the scheduler's.
 */
#ifndef FILCH_SCHEDULER_EVENTS_H
#define FILCH_SCHEDULER_EVENTS_H

#include "scheduler/frame.h"

static inline bool is_traced(const struct scheduler *scheduler)
{
    return unlikely(scheduler_mode(scheduler) & MODE_TRACED);
}

/* For a pool that is traced. `producer` is the calling thread's, or NULL. */
void log_event(struct scheduler *scheduler, struct producer *producer, enum event_kind kind,
               uint64_t first, uint64_t second);
/* Likewise, for the start of a task. It copies the name, which may be NULL. */
void log_start(struct worker *worker, enum event_kind kind, uint64_t key, uintptr_t code,
               const char *name);
/* A part of an algorithm goes by the algorithm's name and function. `frame` is the fork's. */
void log_stolen_fork(struct worker *thief, const struct worker *victim, const struct frame *frame);
void log_end(struct worker *worker);

/* A plain task has no identity, so those with the same function and argument share a key. */
static inline uint64_t event_key(struct entry entry)
{
    return entry_has_record(entry)
               ? (uintptr_t)entry_task(entry)
               : entry.code * UINT64_C(0x9e3779b97f4a7c15) + (uintptr_t)entry.arg;
}

/* EVENT_QUEUED, before the task can be claimed; or EVENT_WITHDRAWN. */
static inline void record_entry_event(struct scheduler *scheduler, struct producer *producer,
                                      enum event_kind kind, struct entry entry)
{
    if (is_traced(scheduler))
        log_event(scheduler, producer, kind, event_key(entry), 0);
}

static inline void record_worker_event(struct worker *worker, enum event_kind kind, uint64_t detail)
{
    if (is_traced(worker->scheduler))
        log_event(worker->scheduler, worker->producer, kind, detail, 0);
}

static inline void record_decision(const struct worker *subject, enum event_kind kind,
                                   int64_t detail)
{
    if (is_traced(subject->scheduler))
        log_event(subject->scheduler, nullptr, kind, worker_index(subject), (uint64_t)detail);
}

static inline void record_end(struct worker *worker)
{
    if (is_traced(worker->scheduler))
        log_end(worker);
}

#endif
