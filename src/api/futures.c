/* The calls of filch/future.h that are about one future. */
#include "api/calls.h"
#include "task/help.h"

FORCE_INLINE struct task_request request_for(void *(*fn)(void *), void *arg,
                                             const filch_task_options *options)
{
    return (struct task_request){KIND_ASYNC,
                                 sizeof(filch_future),
                                 (filch_fn)(void (*)(void))fn,
                                 arg,
                                 options ? options->group : nullptr,
                                 options};
}

__attribute__((noinline)) static int async(filch_pool *pool, filch_future **future,
                                           void *(*fn)(void *), void *arg,
                                           const filch_task_options *options)
{
    struct launch launch;
    int error = prepare_in_pool(&launch, pool, request_for(fn, arg, options));
    if (unlikely(error))
        return error;
    *future = future_init(launch.task);
    task_launch(&launch);
    return 0;
}

int filch_async(filch_pool *pool, filch_future **future, void *(*fn)(void *), void *arg)
{
    if (unlikely(!future))
        return -EINVAL;
    struct thread *thread = thread_self();
    struct scheduler *scheduler =
        pool || !thread->context ? pool_scheduler(pool) : thread->context->scheduler;
    if (likely(fn && scheduler) &&
        task_launch_quickly(thread, scheduler, request_for(fn, arg, nullptr), future))
        return 0;
    *future = nullptr;
    return fn ? async(pool, future, fn, arg, nullptr) : -EINVAL;
}

int filch_async_with_sized(filch_pool *pool, filch_future **future, void *(*fn)(void *), void *arg,
                           const filch_task_options *given, size_t size)
{
    if (future)
        *future = nullptr;
    filch_task_options options;
    int error = future && fn ? read_task_options(&options, given, size, &pool) : -EINVAL;
    return error ? error : async(pool, future, fn, arg, &options);
}

int(filch_async_with)(filch_pool *pool, filch_future **future, void *(*fn)(void *), void *arg,
                      const filch_task_options *options)
{
    return filch_async_with_sized(pool, future, fn, arg, options, FIRST_OPTIONS_SIZE);
}

static int await(filch_future *future, int64_t timeout)
{
    struct thread *thread = thread_self();
    bool helps = timeout == FILCH_FOREVER;
    if (helps && thread->context && thread->context->scheduler == task_scheduler(&future->task)) {
        help_with_newest(thread, thread->context->worker, task_tag(&future->task), &future->task);
        if (future_has_ended(future))
            return 0;
    }
    int error;
    int64_t deadline = deadline_after(timeout), slice;
    do
        error = future_await(future, helps, slice = next_slice(thread, deadline));
    while (error == -ETIMEDOUT && slice < deadline);
    return error;
}

int filch_future_get(filch_future *future, void **result, int64_t timeout)
{
    int error = !future ? -EINVAL : future_has_ended(future) ? 0 : await(future, timeout);
    if (result)
        *result = error ? nullptr : future->result;
    return error ? error : future->status;
}

bool filch_future_ready(const filch_future *future)
{
    return !future || future_has_ended(future);
}

int filch_future_cancel(filch_future *future)
{
    if (!future)
        return -EINVAL;
    if (future_has_ended(future))
        return -EALREADY;
    if (scheduler_is(task_scheduler(&future->task), POOL_ORPHANED))
        return -ESHUTDOWN;
    if (task_cancel(&future->task))
        return 0;
    return future_has_ended(future) ? -EALREADY : -EBUSY;
}

filch_future *filch_future_retain(filch_future *future)
{
    if (future)
        task_retain(&future->task, REF_HANDLE);
    return future;
}

void filch_future_release(filch_future *future)
{
    if (future)
        future_release(future, REF_HANDLE);
}

filch_pool *filch_impl_v2_future_pool(const filch_future *future)
{
    return pool_of(task_scheduler(&future->task));
}

/* A promise is its future under another name, and claiming the future is keeping it. */

int filch_promise_create(filch_pool *pool, filch_promise **promise, filch_future **future)
{
    if (promise)
        *promise = nullptr;
    if (future)
        *future = nullptr;
    struct launch launch;
    int error =
        promise && future
            ? prepare_in_pool(&launch, pool,
                              (struct task_request){.kind = KIND_PROMISE, .size = sizeof **future})
            : -EINVAL;
    if (error)
        return error;
    *future = future_init(launch.task);
    *promise = (filch_promise *)*future;
    atomic_store_explicit(&launch.task->record.refs, REF_CLAIM + 2 * REF_HANDLE,
                          memory_order_relaxed);
    task_set_state(launch.task, TASK_DORMANT);
    submitter_leave(&launch.submitter);
    return 0;
}

int filch_promise_fulfil(filch_promise *promise, void *result)
{
    return !promise ? -EINVAL : promise_keep((filch_future *)promise, result, 0) ? 0 : -EALREADY;
}

int filch_promise_fail(filch_promise *promise, int error)
{
    if (!promise || !error)
        return -EINVAL;
    return promise_keep((filch_future *)promise, nullptr, failure_of(error)) ? 0 : -EALREADY;
}

void filch_promise_release(filch_promise *promise)
{
    if (!promise)
        return;
    promise_keep((filch_future *)promise, nullptr, -ECANCELED);
    future_release((filch_future *)promise, REF_HANDLE);
}
