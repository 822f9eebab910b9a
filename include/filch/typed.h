/** @file
 * Typed fork-join: recursive functions whose forks cost about as much as a call.
 *
 *     FILCH_TASK(long, fib, (int, n))
 *     {
 *         if (n < 2)
 *             return n;
 *         FILCH_FORK(fib, n - 1);
 *         long b = FILCH_CALL(fib, n - 2);
 *         return FILCH_JOIN(fib) + b;
 *     }
 *
 *     long answer = FILCH_RUN(pool, fib, 40);
 *
 * A task has zero to eight parameters, each a `(type, name)` pair, and may return `void`. Arguments
 * and results are copied as bytes. Types that are not written before a name, such as function
 * pointers, need a typedef. A task joins or drops all its forks before it returns; without `NDEBUG`
 * a mistake there aborts with a message. Two joins in one expression run in unspecified order.
 */
#ifndef FILCH_TYPED_H
#define FILCH_TYPED_H

#include <filch/impl/typed.h>

/** The most bytes that a task's parameters (laid out as a struct), or its result, may take. */
#define FILCH_TASK_MAX_SIZE FILCH_IMPL_PAYLOAD_SIZE

/** The most forks that one thread may have made and not yet joined. One more aborts. */
#define FILCH_MAX_FORKS 4000000

/** `FILCH_TASK(type, name, parameters...)`, followed by a body, defines a task for this file. */
#define FILCH_TASK(type, ...)                                                                      \
    FILCH_IMPL_DECLARE(static inline, type, FILCH_IMPL_FIRST(__VA_ARGS__), __VA_ARGS__);           \
    FILCH_IMPL_DEFINE(static inline, type, FILCH_IMPL_FIRST(__VA_ARGS__), __VA_ARGS__)

/** `FILCH_DECLARE(type, name, parameters...);` declares a task with external linkage: in a header,
 * or ahead of a task that it calls in turn. */
#define FILCH_DECLARE(type, ...)                                                                   \
    FILCH_IMPL_DECLARE(FILCH_IMPL_EXTERN, type, FILCH_IMPL_FIRST(__VA_ARGS__), __VA_ARGS__)

/** `FILCH_DEFINE(type, name, parameters...)`, followed by a body, defines a declared task. */
#define FILCH_DEFINE(type, ...)                                                                    \
    FILCH_IMPL_DEFINE(FILCH_IMPL_EXTERN, type, FILCH_IMPL_FIRST(__VA_ARGS__), __VA_ARGS__)

/** `FILCH_FORK(name, arguments...)`, in a task, offers a call to other threads. */
#define FILCH_FORK(...) FILCH_IMPL_INVOKE(fork, FILCH_IMPL_CURSOR, __VA_ARGS__)

/** `FILCH_CALL(name, arguments...)`, in a task, calls a task here and now. */
#define FILCH_CALL(...) FILCH_IMPL_INVOKE(call, FILCH_IMPL_CURSOR, __VA_ARGS__)

/** The result of the calling task's newest fork not yet joined, which must be of task `name`. */
#define FILCH_JOIN(name) FILCH_IMPL_NAME(join, name)(FILCH_IMPL_CURSOR)

/** Like FILCH_JOIN(), for a fork that is no longer wanted: it never runs unless another thread has
 * taken it, and then it is waited for. */
#define FILCH_DROP(name) FILCH_IMPL_NAME(drop, name)(FILCH_IMPL_CURSOR)

/** `FILCH_RUN(pool, name, arguments...)`, from anywhere, runs a task as filch_run() would and gives
 * its result. */
#define FILCH_RUN(pool, ...) FILCH_IMPL_INVOKE(run, pool, __VA_ARGS__)

#endif
