/* One task, started and then awaited in any of the ways that filch can see. */
#ifndef TESTS_TASK_EVERY_WAIT_H
#define TESTS_TASK_EVERY_WAIT_H

#include "task/futures.h"

typedef enum {
    FOR_FUTURE,
    FOR_GROUP,
    FOR_SERIAL_GROUP,
    FOR_CONTINUATION,
    FOR_ALL_OF,
    FOR_ANY_OF,
    FOR_TIMER,
    FOR_PROMISE, /* which the task fulfils */
    WAITS
} wait_kind;

/* A timeout that only a hang reaches. */
#define LONG_ENOUGH (20 * SECOND)

/* Has `fn(arg)` run as a task of the pool, and requires the wait for it to succeed. */
void start_and_await(wait_kind kind, filch_pool *pool, filch_fn fn, void *arg, int64_t timeout);

#endif
