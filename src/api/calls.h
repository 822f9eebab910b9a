/* What the calls that make and await tasks have in common. */
#ifndef FILCH_API_CALLS_H
#define FILCH_API_CALLS_H

#include "api/process.h"
#include "base/sized.h"
#include "pool/pool.h"
#include "task/launch.h"

#define FIRST_OPTIONS_SIZE SIZE_THROUGH(filch_task_options, done)

/* Reads the program's options, and finds the pool that they imply. Returns 0 or -EINVAL. */
static inline int read_task_options(filch_task_options *options, const filch_task_options *given,
                                    size_t size, filch_pool **pool)
{
    if (!sized_read(options, sizeof *options, given, size) ||
        options->priority < FILCH_PRIORITY_LOW || options->priority > FILCH_PRIORITY_HIGH ||
        options->delay_ns < 0 || options->wait_ns < 0 ||
        (!options->arg_size && (options->arg_copy || options->arg_drop)))
        return -EINVAL;
    return pool_for_group(pool, options->group);
}

/* task_prepare, for a pool that may be NULL. */
FORCE_INLINE int prepare_in_pool(struct launch *launch, filch_pool *pool,
                                 struct task_request request)
{
    struct thread *thread = thread_self();
    struct scheduler *scheduler;
    int error = resolve_pool(thread, pool, &scheduler);
    return unlikely(error) ? error : task_prepare(launch, thread, scheduler, request);
}

/* algorithm.c. A callback that is told to stop may leave its work half done, perhaps before the
 * canceller has raised the epoch. This keeps the algorithms around it from going on. */
void algorithms_notice_stop(struct frame *home);

/* A wait is one slice long, except on a manager that is running a task: it must keep up its duties
 * between slices. Returns the end of the next. */
static inline int64_t next_slice(const struct thread *thread, int64_t deadline)
{
    if (likely(!thread->is_manager))
        return deadline;
    return time_min(deadline, manager_keep_up(pool_of(thread->own_pool)));
}

#endif
