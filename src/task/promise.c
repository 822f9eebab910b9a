/* Promises. A promise is its future under another name, and claiming the future is keeping it. */
#include "task/future.h"

static const struct future_kind promise_kind = {
    .call = FUTURE_CALL_KIND(filch_future, NULL, NULL, future_end, true)};

int filch_promise_create(filch_pool *pool, filch_promise **promise, filch_future **future)
{
    if (promise)
        *promise = NULL;
    if (future)
        *future = NULL;
    struct launch launch;
    int error = promise && future
                    ? call_prepare(&launch, pool, &promise_kind.call, NULL, NULL, NULL)
                    : -EINVAL;
    if (error)
        return error;
    /* No place lists it; that reference is the promise's. */
    *future = future_init(launch.call);
    *promise = (filch_promise *)*future;
    job_set_state(&launch.call->job, JOB_DORMANT);
    caller_leave(&launch.caller);
    return 0;
}

static int keep(filch_promise *promise, void *result, int status)
{
    filch_future *future = (filch_future *)promise;
    if (!job_change_state(&future->call.job, JOB_DORMANT, NULL))
        return -EALREADY;
    future->result = result;
    future_end(&future->call, status);
    future_release(future, 1);
    return 0;
}

int filch_promise_fulfil(filch_promise *promise, void *result)
{
    return promise ? keep(promise, result, 0) : -EINVAL;
}

int filch_promise_fail(filch_promise *promise, int error)
{
    return promise && error ? keep(promise, NULL, error) : -EINVAL;
}

void filch_promise_release(filch_promise *promise)
{
    if (!promise)
        return;
    keep(promise, NULL, -ECANCELED);
    future_release((filch_future *)promise, 1);
}
