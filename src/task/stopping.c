#include "task/stopping.h"

/* Work that a closed pool has refused runs on its caller, and may outlast the pool's stop. */
static bool is_discarding(const struct scheduler *scheduler)
{
    return scheduler && mode_lifecycle(scheduler_mode(scheduler)) == POOL_DISCARDING;
}

bool home_is_stopped(const struct frame *home)
{
    for (; home; home = home->origin) {
        const struct task *task = home->task;
        if (task && (atomic_load_explicit(&task->must_stop, memory_order_relaxed) ||
                     task_is_unwanted(task, home->scheduler)))
            return true;
        if (task)
            continue;
        if (is_discarding(home->scheduler) || (home->group && group_status(home->group)))
            return true;
        if (home->role != FRAME_ALGORITHM)
            continue;
        const struct algorithm_frame *algorithm = (const struct algorithm_frame *)home;
        if (atomic_load_explicit(algorithm->stopped, memory_order_relaxed))
            return true;
        if (!algorithm->stops_with_origin)
            return false;
    }
    return false;
}

static bool matches(const struct task *task, const void *object)
{
    return task && (task == object || task->group == object || task_scheduler(task) == object);
}

static bool thread_is_in(const void *object, bool counts_cancelling)
{
    for (const struct frame *frame = this_thread.frame; frame; frame = frame->outer) {
        if (frame->role == FRAME_TASK_DONE && (counts_cancelling || frame->home == frame) &&
            matches(frame->task, object))
            return true;
        /* Only these two have origins that may lie on other threads. */
        if (frame->role != FRAME_TASK && frame->role != FRAME_STOLEN_FORK)
            continue;
        for (const struct frame *home = frame->home; home; home = home->origin)
            if (matches(home->task, object) || home->scheduler == object)
                return true;
    }
    return false;
}

bool thread_is_in_task(const struct task *task)
{
    return thread_is_in(task, true);
}

bool thread_is_in_group(const filch_group *group)
{
    return thread_is_in(group, true);
}

bool thread_is_in_pool(const struct scheduler *scheduler)
{
    return worker_here(scheduler) || thread_is_in(scheduler, true);
}

bool thread_runs_task_of(const filch_group *group)
{
    return thread_is_in(group, false);
}
