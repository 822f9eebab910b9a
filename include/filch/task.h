/** @file
 * Submitting tasks.
 *
 * An accepted task runs exactly once, on any thread of the pool, or is cancelled and never runs.
 * It sees all that the submitter wrote before the call. filch never frees `arg`: the task owns it
 * once accepted, and `done` is the place to free it whether or not the task ran. When a call
 * returns an error no callback has run or will run, and the caller still owns `arg`.
 */
#ifndef FILCH_TASK_H
#define FILCH_TASK_H

#include <filch/base.h>

/** Argument copies up to this size need no allocation of their own. */
#define FILCH_INLINE_ARG_SIZE 256

/** Higher priorities are picked more often; none is starved. */
typedef enum {
    FILCH_PRIORITY_LOW = -1,   /**< Runs when nothing else waits, and now and then regardless. */
    FILCH_PRIORITY_NORMAL = 0, /**< The default. */
    FILCH_PRIORITY_HIGH = 1    /**< Runs before the others, which still get one pick in eight. */
} filch_priority;

/** Options of one task. Zero in any field means its default. */
typedef struct {
    /** The group that the task joins; it must belong to the pool. With a NULL pool, the task goes
     * to the group's pool. */
    filch_group *group;
    filch_priority priority; /**< Default #FILCH_PRIORITY_NORMAL. */
    /** Queue the task only after this many nanoseconds. It does not count for `queue_limit`. */
    int64_t delay_ns;
    /** Shown in dumps and traces. Not copied: it must last until the task has finished. */
    const char *name;
    /** Return `-EAGAIN` instead of waiting for room under `queue_limit`. */
    bool no_wait;
    /** Wait at most this long for room, then return `-ETIMEDOUT`. Default: for ever. */
    int64_t wait_ns;
    /** Give the task and `done` their own copy of this many bytes at `arg`, aligned like malloc's
     * blocks. The caller keeps the original. The copy lasts until `done` returns or, for a future,
     * until the future is released too, so the result may point into it. */
    size_t arg_size;
    /** Makes the copy, in place of memcpy: in the submitting call, and only if it will succeed. */
    void (*arg_copy)(void *copy, void *arg);
    /** Runs on the copy when its life ends, on whichever thread ends it. It must not block. */
    void (*arg_drop)(void *copy);
    /** Runs exactly once: with status 0 after the task, on its thread; or with `-ECANCELED` instead
     * of the task, on a thread of the pool or in the call that cancels it. Whoever waits for the
     * task's future, group or pool waits for this too. */
    void (*done)(void *arg, int status);
    /** For a wrapper: the function that dumps and traces show in place of `fn`. Never called. */
    filch_fn shown_as;
} filch_task_options;

/** Queues `fn(arg)`. An outside thread waits for room under `queue_limit`; the pool's own tasks
 * never do. One outside thread's tasks are taken oldest first; a task's own, usually newest first.
 * @return 0; `-EINVAL` for a NULL `fn`; `-ENOMEM`; `-ESHUTDOWN`; or, on first use of the default
 * pool, an error of filch_pool_create(). */
FILCH_API int filch_submit(filch_pool *pool, filch_fn fn, void *arg);

/** Like filch_submit(), with options.
 * @return Also `-EAGAIN` or `-ETIMEDOUT` when the queue is full, and `-EINVAL` for an unknown
 * priority, a negative time, another pool's group, or `arg_size` with a NULL `arg`. */
FILCH_API int filch_submit_with(filch_pool *pool, filch_fn fn, void *arg,
                                const filch_task_options *options);

/** Queues `fn(args[i])` for each `i` below `count`, in order, faster than one by one.
 * `*accepted`, if not NULL, gets the number queued: all of them, or after an error the first few.
 * @return As filch_submit(). */
FILCH_API int filch_submit_batch(filch_pool *pool, filch_fn fn, void *const *args, size_t count,
                                 size_t *accepted);

/** Whether the calling task should stop early: its group, future or timer was cancelled, or its
 * pool is discarding. A fork or an algorithm answers for the task that began it, in any pool.
 * False outside a task. */
FILCH_API bool filch_cancelled(void);

/** @cond */
FILCH_API int filch_submit_with_sized(filch_pool *pool, filch_fn fn, void *arg,
                                      const filch_task_options *options, size_t size);
/* For C++: filch_group_submit, or else filch_submit to a pool that is not NULL. It pays for
 * `shown_as` only while there is a trace. */
FILCH_API int filch_impl_v2_submit(filch_pool *pool, filch_group *group, filch_fn fn, void *arg,
                                   filch_fn shown_as);
#define filch_submit_with(...) filch_submit_with_sized(__VA_ARGS__, sizeof(filch_task_options))
/** @endcond */

#endif
