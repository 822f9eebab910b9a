/** @file
 * Groups: tasks that are awaited, limited and cancelled together.
 *
 * A group made inside a task of another group, in any pool, is nested in it until that task ends:
 * cancelling the outer group cancels the inner one. Waiting does not nest by itself; the task that
 * made the inner group waits for it. A cancellation or failure lasts until filch_group_reset().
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
    /** Nest in this group of the same pool, for good, instead of the calling task's. */
    filch_group *parent;
    /** The group fails by itself with `-FILCH_EEXPIRED` this long after it was made, unless it has
     * been cancelled. filch_group_reset() does not start the time again. Default: never. */
    int64_t timeout_ns;
    /** As the pool's: the most outside submissions to this group that may be queued and not yet
     * started. Default: no limit. */
    size_t queue_limit;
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
 * they wrote is visible. The group may then be destroyed, reset or used again.
 *
 * A task of the pool that waits #FILCH_FOREVER runs the group's queued tasks itself, and no others.
 * Timed waits and outside threads run none.
 * @return 0; `-ECANCELED` or the first error of filch_group_fail(); `-ETIMEDOUT` only if this wait
 * ran out; `-EDEADLK` from a task of this group; `-EINVAL`; `-ESHUTDOWN` in a forked child. */
FILCH_API int filch_group_wait(filch_group *group, int64_t timeout);

/** Cancels the group and those nested in it, and returns at once. Tasks that have not started never
 * will; running ones see filch_cancelled(). It runs no callback. Those tasks no longer count for
 * `queue_limit`. */
FILCH_API void filch_group_cancel(filch_group *group);

/** Cancels the group, and makes its wait return `error` unless an earlier failure was recorded.
 * `-ETIMEDOUT` becomes `-FILCH_EEXPIRED`, and 0 only cancels. */
FILCH_API void filch_group_fail(filch_group *group, int error);

/** What filch_group_wait() would return if the group were empty now. Cheap enough to poll. */
FILCH_API int filch_group_status(filch_group *group);

/** Clears the cancellation or failure of an empty group. Nothing else does. No thread may be
 * submitting to the group or waiting for it. It is cancelled again if it is still nested in one
 * that is.
 * @return 0; `-EBUSY` if it has tasks; `-EINVAL`. */
FILCH_API int filch_group_reset(filch_group *group);

/** Gives up the group without waiting: its last task frees it, and only its tasks may still use it.
 * `emptied` may be NULL; otherwise it gets a future that ends then, with the group's status.
 * @return 0; `-EINVAL`; or, if there can be no future, `-ENOMEM` or `-ESHUTDOWN`, and the caller
 * still has the group. */
FILCH_API int filch_group_close(filch_group *group, filch_future **emptied);

/** Waits for the group's tasks and frees it. From a task of the group it does not wait, and the
 * last task frees it. Only those tasks may still use the group once this is called. */
FILCH_API void filch_group_destroy(filch_group *group);

/** @cond */
FILCH_API int filch_group_create_with_sized(filch_pool *pool, filch_group **group,
                                            const filch_group_options *options, size_t size);
/* For C++: what a group keeps beside its status. `end` gets that status when the group is freed,
 * after its last task. */
typedef struct filch_impl_attachment {
    void (*end)(struct filch_impl_attachment *attachment, int status);
} filch_impl_attachment;
/* Gives the group's attachment. If it has none, `offered`, which may be NULL, becomes that. */
FILCH_API filch_impl_attachment *filch_impl_v2_attach(filch_group *group,
                                                      filch_impl_attachment *offered);
/* The group of the calling task, which has one. */
FILCH_API filch_group *filch_impl_v2_own_group(void);
/* The pool of a group. */
FILCH_API filch_pool *filch_impl_v2_group_pool(const filch_group *group);
#define filch_group_create_with(...)                                                               \
    filch_group_create_with_sized(__VA_ARGS__, sizeof(filch_group_options))
/** @endcond */

#endif
