/* Whether work should stop, and which tasks a thread is inside. Both are read off its frames.
 *
 * A home (scheduler/frame.h) stops when its task's future is cancelled, when its group is, or when
 * its pool discards. It also stops when its `origin` does: the home that a fork-join or an
 * algorithm was called from, in whichever pool. The exception is an algorithm that was given a
 * group, which stops with its origin only if its caller asked for that.
 */
#ifndef FILCH_TASK_STOPPING_H
#define FILCH_TASK_STOPPING_H

#include "task/group.h"

/* A home with the role FRAME_ALGORITHM. */
struct algorithm_frame {
    struct frame frame;
    bool stops_with_origin;
    _Atomic(int) *stopped; /* the first reason to stop that was seen, or 0 */
};

/* Whether a task that has not started should be cancelled instead. A request to stop does not count
 * for one that runs once: its canceller was told that it runs. */
static inline bool task_is_unwanted(const struct task *task, const struct scheduler *scheduler)
{
    if (unlikely(task->kind == KIND_PERIODIC))
        return scheduler_is(scheduler, POOL_DRAINING) ||
               atomic_load_explicit(&task->must_stop, memory_order_relaxed);
    return scheduler_is(scheduler, POOL_DISCARDING) || (task->group && group_status(task->group));
}

/* False for NULL. */
bool home_is_stopped(const struct frame *home);

/* Whether the calling thread is inside that task, or a task of that pool or group, at any depth. A
 * `done` that runs in a cancelling call is inside too. */
bool thread_is_in_task(const struct task *task);
bool thread_is_in_pool(const struct scheduler *scheduler);
bool thread_is_in_group(const filch_group *group);
/* The same without such a `done`, which does not count against the group's limit. */
bool thread_runs_task_of(const filch_group *group);

#endif
