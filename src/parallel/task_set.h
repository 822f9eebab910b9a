/* The tasks of one graph or pipeline run, in a group of their own inside the scope's.
 *
 * They are tasks and not forks because they end in no nested order, and because each starts on an
 * empty stack however long the chain that led to it.
 */
#ifndef FILCH_PARALLEL_TASK_SET_H
#define FILCH_PARALLEL_TASK_SET_H

#include "parallel/scope.h"

typedef struct {
    filch_pool *pool;
    filch_group *group;
} task_set;

/* Runs `first(arg)`, and returns when all the tasks that it led to have ended. The result is the
 * first error given to task_set_fail, or else the status of `owner`. */
int task_set_run(task_set *tasks, scope *owner, filch_fn first, void *arg);

static inline bool task_set_stopped(const task_set *tasks)
{
    return unlikely(group_status(tasks->group) ||
                    (scheduler_mode(&tasks->pool->scheduler) & MODE_DISCARDING));
}

static inline void task_set_fail(const task_set *tasks, int error)
{
    filch_group_fail(tasks->group, error);
}

/* A task that cannot be queued fails the run. Only a pool that is discarding refuses its own. */
static inline void task_set_submit(const task_set *tasks, filch_fn fn, void *arg)
{
    int error = filch_group_submit(tasks->group, fn, arg);
    if (unlikely(error))
        task_set_fail(tasks, error == -ESHUTDOWN ? -ECANCELED : error);
}

#endif
