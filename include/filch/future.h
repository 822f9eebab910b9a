/** @file
 * Futures, continuations and promises.
 *
 * Each call that gives out a future gives one reference, which the caller releases; on failure it
 * gives NULL. Any number of threads may use a future while a reference is held. filch never reads
 * or frees a result. Arguments are owned as in filch/task.h.
 */
#ifndef FILCH_FUTURE_H
#define FILCH_FUTURE_H

#include <filch/task.h>

/** Queues `fn(arg)`, as filch_submit() would, and gives a future for what it returns. */
FILCH_API int filch_async(filch_pool *pool, filch_future **future, void *(*fn)(void *), void *arg);

/** Like filch_async(), with the options and errors of filch_submit_with(). */
FILCH_API int filch_async_with(filch_pool *pool, filch_future **future, void *(*fn)(void *),
                               void *arg, const filch_task_options *options);

/** Waits for the future and stores its result in `*result`, unless that is NULL. It may be
 * repeated. A future that failed has the result NULL.
 *
 * A task of the pool that waits #FILCH_FOREVER runs the future's task itself if that is still
 * queued, and the tasks that the future depends on. Timed waits and outside threads run none.
 * @return 0; `-ECANCELED`; the error of a promise; `-ETIMEDOUT` only if this wait ran out;
 * `-EDEADLK` if the future needs the calling task to end; `-EINVAL`; `-ESHUTDOWN` in a forked
 * child. */
FILCH_API int filch_future_get(filch_future *future, void **result, int64_t timeout);

/** Whether filch_future_get() would return at once. */
FILCH_API bool filch_future_ready(const filch_future *future);

/** Cancels the future. The futures that it depends on are left alone.
 * @return 0 if its task will never run: `done` has then run in this call, and the future has failed
 * with `-ECANCELED`; `-EBUSY` if the task is running, and now sees filch_cancelled(); `-EALREADY`
 * if it has ended; `-EINVAL`. */
FILCH_API int filch_future_cancel(filch_future *future);

/** Adds a reference, and returns `future`. */
FILCH_API filch_future *filch_future_retain(filch_future *future);

/** Drops a reference. A pending task still runs. */
FILCH_API void filch_future_release(filch_future *future);

/** A continuation: `result` and `status` are what filch_future_get() gives for its source. */
typedef void *(*filch_then_fn)(void *arg, void *result, int status);

/** Queues `fn` as a task of the source's pool once `source` has ended, well or badly, and gives a
 * future for what it returns; `next` may be NULL if none is wanted. It never runs inside this call
 * and ignores `queue_limit`. The source stays alive until `fn` has returned. If an outside thread
 * ends the source after the pool was shut down, the continuation is cancelled.
 * @return 0; `-EINVAL`; `-ENOMEM`; `-ESHUTDOWN`. */
FILCH_API int filch_future_then(filch_future *source, filch_future **next, filch_then_fn fn,
                                void *arg);

/** Like filch_future_then(), with options. A group or a delay gives `-EINVAL`. */
FILCH_API int filch_future_then_with(filch_future *source, filch_future **next, filch_then_fn fn,
                                     void *arg, const filch_task_options *options);

/** Gives a future that ends when all `count` inputs have, at once if there are none. Its result is
 * NULL, and its status that of the first input in the array that failed. The inputs may belong to
 * any pools, and the caller keeps its references to them.
 * @return 0; `-EINVAL`; `-ENOMEM`; `-ESHUTDOWN`. */
FILCH_API int filch_future_all(filch_pool *pool, filch_future **future, filch_future *const *inputs,
                               size_t count);

/** Like filch_future_all(), but it ends, with status 0, as soon as one input has ended well or
 * badly. Its result is that input's index, as a `uintptr_t`. No inputs give `-EINVAL`. A task that
 * waits for it runs an input itself only when the pool has no other thread to spare. */
FILCH_API int filch_future_any(filch_pool *pool, filch_future **future, filch_future *const *inputs,
                               size_t count);

/** Makes a future without a task, and the promise that ends it. Release both.
 * @return 0; `-EINVAL`; `-ENOMEM`; `-ESHUTDOWN`. */
FILCH_API int filch_promise_create(filch_pool *pool, filch_promise **promise,
                                   filch_future **future);

/** Ends the promise's future with `result`. It never blocks or runs a task.
 * @return 0; `-EALREADY` if the future has ended or was cancelled, and the caller keeps `result`;
 * `-EINVAL`. */
FILCH_API int filch_promise_fulfil(filch_promise *promise, void *result);

/** Ends the promise's future with `error`, which must not be 0; `-ETIMEDOUT` becomes
 * `-FILCH_EEXPIRED`. Otherwise as fulfilling. */
FILCH_API int filch_promise_fail(filch_promise *promise, int error);

/** Frees the promise. If its future has not ended, that fails with `-ECANCELED`. */
FILCH_API void filch_promise_release(filch_promise *promise);

/** @cond */
FILCH_API int filch_async_with_sized(filch_pool *pool, filch_future **future, void *(*fn)(void *),
                                     void *arg, const filch_task_options *options, size_t size);
FILCH_API int filch_future_then_with_sized(filch_future *source, filch_future **next,
                                           filch_then_fn fn, void *arg,
                                           const filch_task_options *options, size_t size);
/* For C++, whose futures own their sources: filch_future_cancel, and then the same for each source.
 */
FILCH_API int filch_impl_v2_cancel_upstream(filch_future *future);
/* The pool of a future. Once that is destroyed, calls on it give -ESHUTDOWN. */
FILCH_API filch_pool *filch_impl_v2_future_pool(const filch_future *future);
#define filch_async_with(...) filch_async_with_sized(__VA_ARGS__, sizeof(filch_task_options))
#define filch_future_then_with(...)                                                                \
    filch_future_then_with_sized(__VA_ARGS__, sizeof(filch_task_options))
/** @endcond */

#endif
