/* The two ends that a claimed task can come to. */
#ifndef FILCH_TASK_RUN_H
#define FILCH_TASK_RUN_H

#include "task/task.h"

/* Runs a claimed task, or cancels it if it is unwanted, and drops `refs`. The worker is the
 * thread's innermost. It may leave a deferred decrement, and any floating-point mode. */
void task_run(struct worker *worker, struct task *task, uint64_t refs);

/* The same for an entry that was taken from a queue, unless it is stale. */
static inline void task_run_entry(struct worker *worker, struct entry entry)
{
    if (likely(task_claim(entry_task(entry), entry.arg)))
        task_run(worker, entry_task(entry), REF_CLAIM + REF_PLACE);
    else
        task_release(entry_task(entry), worker, REF_PLACE);
}

/* Cancels a future's task here and now. False if it was claimed, and can only be asked to stop. */
bool task_cancel(struct task *task);

#endif
