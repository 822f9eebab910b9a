/* Shorthand for the tests of futures. */
#ifndef TESTS_TASK_FUTURES_H
#define TESTS_TASK_FUTURES_H

#include "support/support.h"

static inline filch_future *async(filch_pool *pool, void *(*fn)(void *), void *arg)
{
    filch_future *future;
    REQUIRE_OK(filch_async(pool, &future, fn, arg));
    return future;
}

/* Waits for a result that is a number, and releases the future. */
static inline int take(filch_future *future)
{
    void *result;
    REQUIRE_OK(filch_future_get(future, &result, FILCH_FOREVER));
    filch_future_release(future);
    return AS_INT(result);
}

/* Waits for an error, and releases the future. */
static inline int take_error(filch_future *future)
{
    void *result = &result;
    int error = filch_future_get(future, &result, FILCH_FOREVER);
    REQUIRE(result == nullptr);
    filch_future_release(future);
    return error;
}

typedef struct {
    filch_promise *promise;
    filch_future *future;
} pledge;

static inline pledge make_pledge(filch_pool *pool)
{
    pledge made;
    REQUIRE_OK(filch_promise_create(pool, &made.promise, &made.future));
    return made;
}

/* Fulfils the promise, and releases it. */
static inline void keep(filch_promise *promise, int result)
{
    REQUIRE_OK(filch_promise_fulfil(promise, AS_POINTER(result)));
    filch_promise_release(promise);
}

/* A continuation that adds one to its source's result. */
static inline void *add_one(void *unused, void *result, int status)
{
    (void)unused;
    REQUIRE_OK(status);
    return AS_POINTER(AS_INT(result) + 1);
}

/* Gives up the reference to `source`. */
static inline filch_future *then(filch_future *source, filch_then_fn fn, void *arg)
{
    filch_future *next;
    REQUIRE_OK(filch_future_then(source, &next, fn, arg));
    filch_future_release(source);
    return next;
}

#endif
