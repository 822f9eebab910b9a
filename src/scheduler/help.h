/* Helping: how a waiting worker finds the jobs that it waits for, and no others.
 *
 * They are usually the newest in its own deque. Otherwise it hunts through every queue for their
 * tag and claims them where they lie, which disturbs no other task's place in line.
 */
#ifndef FILCH_SCHEDULER_HELP_H
#define FILCH_SCHEDULER_HELP_H

#include "scheduler/job.h"

struct hunt {
    struct worker *worker;
    void *tag;
    bool in_lanes;       /* such jobs may be in lanes, not only in deques */
    int64_t shared_from; /* none lies before this position of the shared lane */

    /* Zeroed, the hunt starts at the first queue. */
    unsigned queue;
    int64_t position;
    bool under_way;

    struct job *caught; /* claimed */
    uint32_t refs;      /* that came with it */
};

/* Claims one job, going on from the last. False only if a whole round of the queues found none. */
bool hunt_next(struct hunt *hunt);
void hunt_run_caught(struct hunt *hunt);

void help_drop_stale_slowly(struct worker *worker);

/* Drops the entries that the worker's own helping has left at the near end of its queues. */
static inline void help_drop_stale(struct worker *worker)
{
    if (unlikely(worker->stale))
        help_drop_stale_slowly(worker);
}

/* For a thread's innermost worker. Runs the newest entry of its deque if it has `tag` and, unless
 * that is NULL, is `only`.
 */
static inline bool help_run_newest(struct worker *worker, void *tag, const struct job *only)
{
    struct task task;
    help_drop_stale(worker);
    if (!deque_peek(&worker->deque, &task) || !task_is_job(task) || task.arg != tag ||
        (only && task_job(task) != only) || !deque_pop_peeked(&worker->deque))
        return false;
    job_run_entry(task, worker);
    return true;
}

/* Where the next task of a fifo pool will be, at the earliest. */
int64_t help_shared_end(struct scheduler *scheduler);

#endif
