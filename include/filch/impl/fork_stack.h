/* The owner's fast path on the fork stack, which is inlined into programs. Not for direct use.
 * src/queue/fork_stack.h has the protocol.
 *
 * These layouts end up in compiled programs. Whoever changes them raises the number in the symbols
 * below, so that a mismatch fails at link time.
 */
#ifndef FILCH_IMPL_FORK_STACK_H
#define FILCH_IMPL_FORK_STACK_H

#include <filch/base.h>

/* Builtins serve C and C++ alike. A model checker defines its own. */
#ifndef FILCH_IMPL_SHARED
#define FILCH_IMPL_SHARED(type) type
#define FILCH_IMPL_LOAD(place, order) __atomic_load_n(place, __ATOMIC_##order)
#define FILCH_IMPL_STORE(place, value, order) __atomic_store_n(place, value, __ATOMIC_##order)
#define FILCH_IMPL_COMPILER_BARRIER() __atomic_signal_fence(__ATOMIC_SEQ_CST)
/* The same instruction as a relaxed load, for whose address gcc would give up a register. */
#if !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define FILCH_IMPL_LOAD_GATE(place) (*(filch_impl_slot *volatile *)(place))
#endif
#endif
#ifndef FILCH_IMPL_LOAD_GATE
#define FILCH_IMPL_LOAD_GATE(place) FILCH_IMPL_LOAD(place, RELAXED)
#endif

#define FILCH_IMPL_INLINE static inline __attribute__((always_inline, unused))
#define FILCH_IMPL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define FILCH_IMPL_PAYLOAD_SIZE 96

typedef struct filch_impl_slot filch_impl_slot;
typedef struct filch_impl_stack filch_impl_stack;

/* Runs the fork whose arguments are in `payload`, and leaves its result there. */
typedef void (*filch_impl_thunk)(filch_impl_stack *stack, filch_impl_slot *head, void *payload);

struct filch_impl_slot {
    filch_impl_thunk thunk;
    __attribute__((aligned(8))) FILCH_IMPL_SHARED(uint64_t) theft;
    __attribute__((aligned(16))) unsigned char payload[FILCH_IMPL_PAYLOAD_SIZE];
    FILCH_IMPL_SHARED(void *) frame_context;
    FILCH_IMPL_SHARED(filch_impl_slot *) outer_frame;
};

struct filch_impl_stack {
    FILCH_IMPL_SHARED(filch_impl_slot *) head;  /* the first free slot */
    FILCH_IMPL_SHARED(filch_impl_slot *) limit; /* a fork at or above it takes the slow path */
    FILCH_IMPL_SHARED(filch_impl_slot *) floor; /* a join below it takes the slow path */
};

/* The calling thread's fork stack; NULL until its first fork, and outside pools. */
FILCH_API FILCH_IMPL_THREAD_LOCAL filch_impl_stack *filch_impl_v1_stack;

/* How programs read it. */
#if FILCH_IMPL_EXPORTS_THREAD_LOCALS
#define FILCH_IMPL_THIS_STACK() filch_impl_v1_stack
#else
FILCH_API filch_impl_stack *filch_impl_v1_this_stack(void);
#define FILCH_IMPL_THIS_STACK() filch_impl_v1_this_stack()
#endif

FILCH_API void filch_impl_v1_forked(filch_impl_stack *stack);
FILCH_API bool filch_impl_v1_joining(filch_impl_stack *stack);
FILCH_API void filch_impl_v1_run(filch_pool *pool, filch_impl_thunk thunk, void *payload);
FILCH_API __attribute__((cold, noreturn)) void filch_impl_v1_misuse(const char *task,
                                                                    const char *mistake);
FILCH_API __attribute__((cold, noreturn)) void filch_impl_v2_interleaved(void);

/* Forks `slot`, which is the head and whose payload is filled. */
FILCH_IMPL_INLINE void filch_impl_push(filch_impl_stack *stack, filch_impl_slot *slot,
                                       filch_impl_thunk thunk)
{
    slot->thunk = thunk;
    /* Publishes the slot; pairs with the acquire in fork_stack_force_end. */
    FILCH_IMPL_STORE(&stack->head, slot + 1, RELEASE);
    /* Orders the head before the gate, together with the forcing thief's process-wide barrier. */
    FILCH_IMPL_COMPILER_BARRIER();
    if (FILCH_IMPL_UNLIKELY(slot >= FILCH_IMPL_LOAD_GATE(&stack->limit)))
        filch_impl_v1_forked(stack);
}

/* Takes back `slot`, the newest fork. False if a thief ran it; its result is then in the slot. */
FILCH_IMPL_INLINE bool filch_impl_pop(filch_impl_stack *stack, filch_impl_slot *slot)
{
    /* Keeps the older slots published; the orderings are those of filch_impl_push. */
    FILCH_IMPL_STORE(&stack->head, slot, RELEASE);
    FILCH_IMPL_COMPILER_BARRIER();
    if (FILCH_IMPL_UNLIKELY(slot < FILCH_IMPL_LOAD_GATE(&stack->floor)))
        return filch_impl_v1_joining(stack);
    return true;
}

/* The same, after a call to code that knows nothing of the stack, and may have changed fibers. */
FILCH_IMPL_INLINE bool filch_impl_pop_checked(filch_impl_stack *stack, filch_impl_slot *slot)
{
    if (FILCH_IMPL_UNLIKELY(FILCH_IMPL_LOAD_GATE(&stack->head) != slot + 1))
        filch_impl_v2_interleaved();
    return filch_impl_pop(stack, slot);
}

#endif
