/** @file
 * Fork-join with plain functions. filch/typed.h has a faster form with arguments and results.
 *
 * These calls cannot fail: where the pool cannot serve (shut down, out of memory, in a forked
 * child) they compute on the calling thread. While it waits, a join runs only forks that descend
 * from the one it waits for, so a lock may be held across it.
 *
 * On whichever thread it runs, a fork has the floating-point mode with which the innermost
 * filch_run(), FILCH_RUN() or algorithm was called, or else the task's outermost filch_join().
 */
#ifndef FILCH_FORK_H
#define FILCH_FORK_H

#include <filch/impl/fork_stack.h>

/** Runs `fn(arg)` as a task of `pool`, and returns when it is done. The calling thread runs it at
 * once, on its own stack, however busy the pool is. Only from outside a pool that is paused or
 * `fifo` is it queued for a worker. A NULL `fn` does nothing. */
FILCH_API void filch_run(filch_pool *pool, filch_fn fn, void *arg);

/** Runs `a(a_arg)` and `b(b_arg)`, in parallel if a thread is free, and returns when both are done.
 * Outside a task it uses the default pool. Neither function may be NULL. */
FILCH_API void filch_join(filch_fn a, void *a_arg, filch_fn b, void *b_arg);

/** @cond */
typedef struct {
    filch_fn fn;
    void *arg;
} filch_impl_call;

static inline void filch_impl_call_thunk(filch_impl_stack *stack, filch_impl_slot *head,
                                         void *payload)
{
    filch_impl_call call;
    (void)stack;
    (void)head;
    __builtin_memcpy(&call, payload, sizeof call);
    call.fn(call.arg);
}

FILCH_IMPL_INLINE void filch_impl_join_on(filch_impl_stack *stack, filch_fn a, void *a_arg,
                                          filch_fn b, void *b_arg)
{
    filch_impl_slot *slot = FILCH_IMPL_LOAD(&stack->head, RELAXED);
    filch_impl_call call = {b, b_arg};
    __builtin_memcpy(slot->payload, &call, sizeof call);
    filch_impl_push(stack, slot, filch_impl_call_thunk);
    a(a_arg);
    if (filch_impl_pop_checked(stack, slot))
        b(b_arg);
}

FILCH_IMPL_INLINE void filch_impl_join(filch_fn a, void *a_arg, filch_fn b, void *b_arg)
{
    filch_impl_stack *stack = FILCH_IMPL_THIS_STACK();
    if (FILCH_IMPL_UNLIKELY(!stack || !a || !b))
        filch_join(a, a_arg, b, b_arg);
    else
        filch_impl_join_on(stack, a, a_arg, b, b_arg);
}

#define filch_join(...) filch_impl_join(__VA_ARGS__)
/** @endcond */

#endif
