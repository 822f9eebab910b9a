/* Putting work into a pool.
 *
 * A call enters, counts its task, queues it, announces it and leaves. The count comes first, so
 * that the pool never looks quiescent while a task is in it.
 */
#ifndef FILCH_SCHEDULER_SUBMIT_H
#define FILCH_SCHEDULER_SUBMIT_H

#include "scheduler/job.h"
#include "scheduler/watch.h"
#include "sleep/lot.h"

/* A thread in a call that may add work. */
struct caller {
    struct scheduler *scheduler;
    struct worker *worker; /* NULL for an outsider */
    struct port *port;     /* NULL for an outsider that has not entered */
    unsigned mode;
};

/* The calling thread, for work that needs no permission to go in. */
static inline struct caller caller_unchecked(struct scheduler *scheduler, struct worker *worker)
{
    return (struct caller){scheduler, worker, worker ? worker->port : NULL,
                           scheduler_mode(scheduler)};
}

/* On success caller_leave must follow. */
FORCE_INLINE int caller_enter(struct caller *caller, struct thread *thread,
                              struct scheduler *scheduler)
{
    struct worker *worker = worker_of_thread(thread, scheduler);
    if (worker) {
        *caller = caller_unchecked(scheduler, worker);
        return unlikely(caller->mode & MODE_DISCARDING) ? -ESHUTDOWN : 0;
    }
    struct port *port = port_of_thread(thread, scheduler);
    if (unlikely(!port))
        return scheduler_mode(scheduler) & MODE_CLOSED ? -ESHUTDOWN : -ENOMEM;
    *caller = (struct caller){scheduler, NULL, port, port_enter(scheduler, port)};
    if (likely(!(caller->mode & MODE_CLOSED)))
        return 0;
    port_leave(port);
    return -ESHUTDOWN;
}

static inline void caller_leave(const struct caller *caller)
{
    if (!caller->worker)
        port_leave(caller->port);
}

static inline bool caller_uses_deque(const struct caller *caller, enum rank rank)
{
    return caller->worker && rank == RANK_NORMAL && !(caller->mode & MODE_FIFO);
}

static inline bool caller_is_limited(const struct caller *caller)
{
    return (caller->mode & MODE_LIMITED) && !caller->worker;
}

/* Counts a task that is about to be queued or held. */
static inline void caller_count(const struct caller *caller)
{
    if (likely(caller->port))
        counter_add(&caller->port->submitted, 1);
    else
        atomic_fetch_add_explicit(&caller->scheduler->submitted_without_port, 1,
                                  memory_order_relaxed);
}

void submission_uncount(struct scheduler *scheduler, struct port *port);

/* Takes back the count of a task that was not queued after all. Like all that the fast paths use,
 * it does not let the caller's address escape, so that the struct stays in registers. */
static inline void caller_uncount(const struct caller *caller)
{
    submission_uncount(caller->scheduler, caller->port);
}

/* False if there is no memory. caller_announce must follow. */
FORCE_INLINE bool caller_push(const struct caller *caller, enum rank rank, struct task task)
{
    struct reclaim *reclaim = &caller->scheduler->reclaim;
    return caller_uses_deque(caller, rank) ? deque_push(&caller->worker->deque, reclaim, task)
                                           : lane_push(&caller->port->writers[rank], reclaim, task);
}

static inline void caller_announce(const struct caller *caller)
{
    /* Orders the task before the idle word; pairs with the fence in idle.c. */
    fence_full();
    scheduler_announce(caller->scheduler);
}

/* Counts and queues a plain task. caller_announce must follow. */
FORCE_INLINE int caller_push_plain(const struct caller *caller, filch_fn fn, void *arg)
{
    struct task task = task_of_call(fn, arg);
    caller_count(caller);
    watch_plain_queued(caller->mode, caller->port, task);
    annotate_release((void *)task.code);
    if (likely(caller_push(caller, RANK_NORMAL, task)))
        return 0;
    caller_uncount(caller);
    return -ENOMEM;
}

void notice_post(struct scheduler *scheduler, unsigned notice);
void mailbox_post(struct scheduler *scheduler, struct job *job);
/* Moves the mailbox's jobs into the worker's lanes. Without memory for that it takes one for the
 * caller, with `tag` unless that is NULL, and is true. */
bool mailbox_deliver(struct worker *worker, const void *tag, struct task *taken);

/* Queues and announces a job that is counted and whose state is `tag`. It cannot fail. */
FORCE_INLINE void caller_queue_job(const struct caller *caller, struct job *job, void *tag)
{
    enum rank rank = (enum rank)job->rank;
    if (unlikely(!caller->port || !caller_push(caller, rank, task_of_job(job, tag)))) {
        if (caller->port)
            atomic_store_explicit(&caller->scheduler->overflowed, true, memory_order_relaxed);
        mailbox_post(caller->scheduler, job);
    } else if (unlikely(rank == RANK_HIGH)) {
        notice_post(caller->scheduler, NOTICE_HIGH);
    }
    caller_announce(caller);
    lot_signal(tag);
}

/* Announces tasks that a worker has moved to another queue, where others may have missed them. */
void announce_moved(struct scheduler *scheduler, const struct task *tasks, unsigned count);

/* The queue limit. Returns 0, -EAGAIN for a negative timeout, -ETIMEDOUT or -ESHUTDOWN. */
int room_take(struct scheduler *scheduler, int64_t timeout);
void room_give(struct scheduler *scheduler);
/* Call after setting CLOSED. */
void room_turn_away(struct scheduler *scheduler);

#endif
