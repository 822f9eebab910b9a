/* Job: a task that a waiter or a canceller can take out of turn, wherever it is queued.
 *
 * Whoever swaps the record's `claim` for NULL must run or cancel the job:
 *
 *     DORMANT   not due, and not counted as a task: a continuation, a promise, a periodic timer
 *     HELD      counted, and not in a queue yet: delayed, over its group's limit, or a
 *               periodic timer's run in the mailbox
 *     a tag     queued; the tag is the job's group, or else the job itself
 *     NULL      claimed
 *
 * A job taken out of turn leaves a stale entry behind, to be dropped by whoever comes to it. So a
 * job has one reference for whoever claims it and one for each place that lists it.
 */
#ifndef FILCH_SCHEDULER_JOB_H
#define FILCH_SCHEDULER_JOB_H

#include "scheduler/worker.h"

#define JOB_DORMANT ((void *)1)
#define JOB_HELD ((void *)2)

struct job_kind {
    /* Runs or cancels a job that the worker has claimed, and counts it. */
    void (*run)(struct job *job, struct worker *worker);
    /* Lets go of what a job with traits owns, when its last reference is gone. */
    void (*destroy)(struct job *job, struct worker *worker);
    /* For timers: when it is due, whether to end the wait early, and the end of the wait, which
     * takes over the timer's reference. The manager calls these. */
    int64_t (*due)(const struct job *job);
    bool (*is_unwanted)(const struct job *job);
    void (*fall_due)(struct job *job);
};

struct job {
    struct record record;
    const struct job_kind *kind;
    struct job *next; /* in the one list that holds it, if any */
    uint8_t rank;
    uint8_t traits;     /* the kind's */
    _Atomic(bool) stop; /* somebody has asked it to */
};

static inline void *job_state(const struct job *job)
{
    return atomic_load_explicit(&job->record.claim, memory_order_relaxed);
}

static inline bool job_state_is_queued(const void *state)
{
    return (uintptr_t)state > (uintptr_t)JOB_HELD;
}

/* For the job's maker, or whoever has claimed it. */
static inline void job_set_state(struct job *job, void *state)
{
    annotate_release(job);
    /* Publishes the job; pairs with the acquire in job_change_state. */
    atomic_store_explicit(&job->record.claim, state, memory_order_release);
}

static inline bool job_change_state(struct job *job, void *from, void *to)
{
    /* Each holder's writes to the job come before the next one's. */
    if (!atomic_compare_exchange_strong_explicit(&job->record.claim, &from, to,
                                                 memory_order_acq_rel, memory_order_relaxed))
        return false;
    annotate_acquire(job);
    if (to)
        annotate_release(job);
    return true;
}

/* Safe on a record that has been freed or reused, in a read section: it can only succeed on a
 * queued job with that tag. */
static inline bool job_claim(struct job *job, void *tag)
{
    return job_change_state(job, tag, NULL);
}

/* `worker` is the calling thread's in the job's pool, or NULL. */
static inline void job_release(struct job *job, struct worker *worker, uint32_t refs)
{
    annotate_release(job);
    if (!record_unref(&job->record, refs))
        return;
    annotate_acquire(job);
    if (job->traits)
        job->kind->destroy(job, worker);
    record_free(worker ? &worker->port->records : NULL, &job->record);
}

static inline void job_prefetch_later(const struct job *job)
{
    for (size_t line = 0; line < 3; line++)
        prefetch_to_write(job, RECORD_WRITE_AHEAD + line * CACHE_LINE);
}

/* Runs a claimed job, and drops `refs` references to it. */
static inline void job_run(struct job *job, void *tag, struct worker *worker, uint32_t refs)
{
    if (worker->debt.tag != tag)
        worker_repay(worker);
    job->kind->run(job, worker);
    job_release(job, worker, refs);
}

/* Runs the job of an entry that was taken from a queue, unless the entry is stale. */
static inline void job_run_entry(struct task entry, struct worker *worker)
{
    if (likely(job_claim(task_job(entry), entry.arg)))
        job_run(task_job(entry), entry.arg, worker, 2);
    else
        job_release(task_job(entry), worker, 1);
}

/* Lists that any thread adds to, and that are taken whole. */

static inline void job_list_push(_Atomic(struct job *) *list, struct job *job)
{
    job->next = atomic_load_explicit(list, memory_order_relaxed);
    /* Publishes the job; pairs with the acquire in job_list_take. */
    while (!atomic_compare_exchange_weak_explicit(list, &job->next, job, memory_order_release,
                                                  memory_order_relaxed))
        continue;
}

/* Oldest first. */
static inline struct job *job_list_take(_Atomic(struct job *) *list)
{
    struct job *reversed = NULL;
    /* Pairs with the release in job_list_push. */
    struct job *job = atomic_load_explicit(list, memory_order_relaxed)
                          ? atomic_exchange_explicit(list, NULL, memory_order_acquire)
                          : NULL;
    while (job) {
        struct job *older = job->next;
        job->next = reversed;
        reversed = job;
        job = older;
    }
    return reversed;
}

static inline void job_release_list(struct job *job)
{
    while (job) {
        struct job *next = job->next;
        job_release(job, NULL, 1);
        job = next;
    }
}

#endif
