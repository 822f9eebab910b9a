/** @file
 * Groups: tasks that are awaited, limited and cancelled together.
 *
 * A group made inside a task of another group is nested in it: cancelling the outer group cancels
 * the inner one. Waiting does not nest by itself; the task that made the inner group waits for it.
 */
#ifndef FILCH_GROUP_H
#define FILCH_GROUP_H

#include <filch/base.h>

/** Options of a group. Zero in any field means its default. */
typedef struct {
    /** The most tasks of the group that run at once. The rest start in order of submission and
     * occupy no thread meanwhile; 1 makes a serial queue. A `done` that runs in a cancelling call
     * does not count. Default: no limit. */
    unsigned limit;
    /** Nest in no group. */
    bool detached;
    /** Nest in this group of the same pool, instead of the calling task's. */
    filch_group *parent;
} filch_group_options;

/** Makes an empty group. On failure `*group` is NULL.
 * @return 0; `-EINVAL`; `-ENOMEM`; `-ESHUTDOWN`. */
FILCH_API int filch_group_create(filch_pool *pool, filch_group **group);

/** Like filch_group_create(), with options. */
FILCH_API int filch_group_create_with(filch_pool *pool, filch_group **group,
                                      const filch_group_options *options);

/** Queues `fn(arg)` in the group, as filch_submit() would. A cancelled group still accepts the
 * task, and cancels it. */
FILCH_API int filch_group_submit(filch_group *group, filch_fn fn, void *arg);

/** Waits until the group is empty: its tasks and their `done` callbacks have finished, and what
 * they wrote is visible. The group may then be destroyed or used again: once all its waiters have
 * been told of a cancellation or failure, that is forgotten.
 *
 * A task of the pool that waits #FILCH_FOREVER runs the group's queued tasks itself, and no others.
 * Timed waits and outside threads run none.
 * @return 0; `-ECANCELED` or the first error of filch_group_fail(); `-ETIMEDOUT`; `-EDEADLK` from a
 * task of this group; `-EINVAL`; `-ESHUTDOWN` in a forked child. */
FILCH_API int filch_group_wait(filch_group *group, int64_t timeout);

/** Cancels the group and those nested in it, and returns at once. Tasks that have not started never
 * will; running ones see filch_cancelled(). */
FILCH_API void filch_group_cancel(filch_group *group);

/** Cancels the group, and makes its wait return `error` unless an earlier failure was recorded.
 * `error` is returned as given; 0 only cancels. */
FILCH_API void filch_group_fail(filch_group *group, int error);

/** What filch_group_wait() would return if the group were empty now. Cheap enough to poll. */
FILCH_API int filch_group_status(filch_group *group);

/** Waits for the group's tasks and frees it. From a task of the group it does not wait, and the
 * last task frees it. Only those tasks may still use the group once this is called. */
FILCH_API void filch_group_destroy(filch_group *group);

/** @cond */
FILCH_API int filch_group_create_with_sized(filch_pool *pool, filch_group **group,
                                            const filch_group_options *options, size_t size);
#define filch_group_create_with(...)                                                               \
    filch_group_create_with_sized(__VA_ARGS__, sizeof(filch_group_options))
/** @endcond */

#endif
