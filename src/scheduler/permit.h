/* A worker's own dealings with its permit, and the two ends of its busy period.
 *
 * A thread gives its permit up whenever it sleeps in a wait or declares that it blocks. It takes
 * one back without waiting, even if none is free, since it may hold a lock. The pool then has a
 * surplus, and the next worker to finish a task parks.
 */
#ifndef FILCH_SCHEDULER_PERMIT_H
#define FILCH_SCHEDULER_PERMIT_H

#include "scheduler/thread.h"

/* Gives up the thread's permit in every pool that it is in, and takes them back. Calls nest. */
void yield_permits(const struct thread *thread, enum wait_kind kind, const void *object);
void resume_permits(const struct thread *thread);

/* Makes sure that the worker holds a permit, and ends any blocking region. */
void worker_hold_permit(struct worker *worker);
/* For a worker that is about to park or leave. Afterwards the idle word counts one permit for it,
 * which the monitor can no longer revoke, and which the caller must give back. */
void worker_disown_permit(struct worker *worker);

/* Says that the worker will not get to its queued work soon, so that others take that first. */
void worker_leave_begun_work(struct worker *worker);

void worker_begin_busy_period(struct worker *worker, int64_t now);
/* Publishes how many tasks the worker has finished. Its deferred decrements must have been flushed
 * (task/group.h). A full fence and quiescence_check must follow. */
void worker_end_busy_period(struct worker *worker);

/* The worker with which the producer's owner takes part, now holding a permit; NULL if it cannot
 * have one. Call it between producer_enter and producer_leave. */
struct worker *caller_arrive(struct scheduler *scheduler, struct producer *producer);
void caller_depart(struct worker *caller);

void wait_status_set(struct wait_status *status, enum wait_kind kind, const void *object);

#endif
