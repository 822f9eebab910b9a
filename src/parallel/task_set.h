/* The steps of one graph or pipeline run, as tasks in a group of their own inside the algorithm's.
 *
 * They are tasks because they end in no nested order, start on an empty stack however long the
 * chain that led to them, and are open to the thread that waits for the run.
 */
#ifndef FILCH_PARALLEL_TASK_SET_H
#define FILCH_PARALLEL_TASK_SET_H

#include "parallel/options.h"
#include "platform/ticks.h"
#include "policy/steps.h"

typedef struct {
    struct algorithm *owner;
    filch_group *group;
    filch_fn task;          /* takes a step, and calls ready_list_work */
    unsigned quick_ns;      /* a step shorter than this is not worth moving to another CPU */
    _Atomic(int) quickness; /* see policy/steps.h */
} task_set;

int task_set_open(struct algorithm *owner, filch_pool *pool, filch_group *group, const char *name);

/* Runs `first(arg)`, and returns when all the tasks that it led to have ended. The result is the
 * first error given to task_set_fail, or else the status of `owner`. */
int task_set_run(task_set *tasks, struct algorithm *owner, filch_fn first, void *arg);

/* A task that cannot be queued fails the run. */
void task_set_submit(const task_set *tasks, filch_fn fn, void *arg);

static inline void task_set_fail(const task_set *tasks, int error)
{
    filch_group_fail(tasks->group, error);
    algorithm_stop(tasks->owner);
}

static inline bool task_set_stopped(const task_set *tasks)
{
    return unlikely(algorithm_status(tasks->owner));
}

static inline bool task_set_is_quick(const task_set *tasks)
{
    return steps_are_quick(atomic_load_explicit(&tasks->quickness, memory_order_relaxed));
}

void task_set_note_time(task_set *tasks, uint64_t ticks);

#endif
