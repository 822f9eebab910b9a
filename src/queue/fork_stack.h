/* Fork stack: strictly nested forks that cost no fence, and that no silent owner can strand.
 * The split into a public and a private part is that of Lace (van Dijk and van de Pol, 2014).
 *
 *     slots:  [ stolen )[ public )[ private )[ free ...
 *             0        top      split      head
 *
 * The owner forks and joins private slots with plain stores (filch/impl/fork_stack.h). Each then
 * tests a gate, `limit` or `floor`, and settles if the gate stops it: it takes back or exposes
 * slots by a compare-and-swap on `word`. Thieves take public slots by raising `top`.
 *
 * A thief that finds nothing public shuts the gates, so the owner's next step settles. If no step
 * comes, the thief exposes the slots itself. This is Dekker's protocol with all the cost on one
 * side:
 *
 *     owner                          forcing thief
 *     store head                     put its mark in the word; shut the gates
 *     compiler barrier               process-wide barrier
 *     load a gate                    load head; raise split to it, if its mark is still there
 *
 * Either the owner sees the shut gate and settles, which wipes the mark, or the thief sees the
 * head.
 *
 * ARMED in the word means that nothing is private and that the owner is certain to see shut gates.
 * A stack that is ARMED and has nothing public is *quiet*: its next fork will notify the pool, so
 * workers may sleep. Where there is no process-wide barrier, stacks stay ARMED and expose all.
 *
 * A fork onto a quiet stack and its join both settle. So an owner that keeps taking such forks back
 * leaves its empty stack unarmed. The last notification then still stands, since the stack has not
 * been quiet, and thieves ask or force as for any private fork.
 *
 * A fork's *level* guesses how far down its tree it lies, and so how small it is
 * (policy/stealing.h). The fast path counts nothing: the level comes from the slot's index and the
 * stack's *base level*, which the owner sets for each fork that it steals, and raises when it takes
 * back its only fork. Levels only advise a choice between victims, so they may be stale or wrap
 * round.
 */
#ifndef FILCH_QUEUE_FORK_STACK_H
#define FILCH_QUEUE_FORK_STACK_H

#include <filch/impl/fork_stack.h>

#include "base/atomics.h"
#include "policy/stealing.h"

struct fork_stack {
    alignas(CACHE_LINE) filch_impl_stack fast;
    uint32_t touched;    /* the open `limit`: no slot above it has been used since the last trim */
    uint32_t committed;  /* the slots that have memory; the head is always among them */
    uint32_t take_backs; /* joins that left nothing to steal, since the last theft or rest */
    uint32_t base_level; /* that of slot 0 */

    /* Thieves read these, so they keep off the line that each fork writes. */
    alignas(CACHE_LINE) filch_impl_slot *slots; /* NULL until attached */
    uint32_t capacity;
    uint32_t id; /* unique in the pool, and not 0 */
    bool exposes_all;

    alignas(CACHE_LINE) _Atomic(uint64_t) word;
    _Atomic(uint32_t) settles;     /* raised by the owner: a thief sees whether a fork has lasted */
    _Atomic(uint32_t) requested;   /* `settles` + 1 when a thief last shut the gates */
    _Atomic(uint32_t) shown_level; /* `base_level` at the last settle */
};

/* The word, unpacked. */
struct fork_state {
    uint32_t top, split;
    uint32_t mark; /* the id of a thief that needs to know whether the owner has settled since */
    bool armed;
};

enum { FORK_INDEX_BITS = 23, FORK_INDEX_MASK = (1 << FORK_INDEX_BITS) - 1 };

static inline uint64_t fork_pack(struct fork_state state)
{
    return state.top | (uint64_t)state.split << FORK_INDEX_BITS |
           (state.armed ? UINT64_C(1) << 2 * FORK_INDEX_BITS : 0) |
           (uint64_t)state.mark << (2 * FORK_INDEX_BITS + 1);
}

static inline struct fork_state fork_stack_state(const struct fork_stack *stack)
{
    /* Pairs with the release in fork_stack_change. */
    uint64_t word = atomic_load_explicit(&stack->word, memory_order_acquire);
    struct fork_state state;
    state.top = word & FORK_INDEX_MASK;
    state.split = (word >> FORK_INDEX_BITS) & FORK_INDEX_MASK;
    state.armed = (word >> 2 * FORK_INDEX_BITS) & 1;
    state.mark = (uint32_t)(word >> (2 * FORK_INDEX_BITS + 1));
    return state;
}

static inline bool fork_stack_change(struct fork_stack *stack, struct fork_state from,
                                     struct fork_state to)
{
    uint64_t expected = fork_pack(from);
    /* Publishes the slots below `split` and the gates, to the next user of the word. */
    return atomic_compare_exchange_strong_explicit(&stack->word, &expected, fork_pack(to),
                                                   memory_order_acq_rel, memory_order_relaxed);
}

static inline bool fork_state_has_public(struct fork_state state)
{
    return state.top < state.split;
}

static inline bool fork_state_is_quiet(struct fork_state state)
{
    return state.armed && !fork_state_has_public(state);
}

static inline uint32_t fork_stack_settles(const struct fork_stack *stack)
{
    return atomic_load_explicit(&stack->settles, memory_order_relaxed);
}

/* For the owner. */

/* The stack must be zeroed. It is quiet, and needs slots before its first fork. */
void fork_stack_init(struct fork_stack *stack, uint32_t id, bool exposes_all);
void fork_stack_attach(struct fork_stack *stack, filch_impl_slot *slots, uint32_t capacity,
                       uint32_t committed);

static inline filch_impl_slot *fork_stack_head(const struct fork_stack *stack)
{
    return FILCH_IMPL_LOAD(&stack->fast.head, RELAXED);
}

static inline uint32_t fork_stack_depth(const struct fork_stack *stack)
{
    return (uint32_t)(fork_stack_head(stack) - stack->slots);
}

/* For running a fork of that level: the forks that it makes lie below it. */
static inline void fork_stack_descend_from(struct fork_stack *stack, uint32_t level)
{
    stack->base_level = level + LEVELS_PER_FORK - fork_stack_depth(stack) * LEVELS_PER_CALL;
}

enum settled {
    SETTLED_QUIET,
    SETTLED_PUBLIC, /* there are slots to steal, and the caller must notify the pool */
    SETTLED_STOLEN  /* the slot at the head was stolen: call fork_stack_hold, wait, and let go */
};

enum settled fork_stack_settle_fork(struct fork_stack *stack);
enum settled fork_stack_settle_join(struct fork_stack *stack);
enum settled fork_stack_expose_all(struct fork_stack *stack);
/* For a stack that no thief knows of, whose id is 0: opens the gates as far as it has memory. */
void fork_stack_open_hidden(struct fork_stack *stack);
/* Makes an empty stack quiet. */
void fork_stack_rest(struct fork_stack *stack);
/* Puts the head back above the stolen slot, so that the owner can run other forks meanwhile. */
filch_impl_slot *fork_stack_hold(struct fork_stack *stack);
void fork_stack_let_go(struct fork_stack *stack);

/* For thieves. */

/* Whether the owner has forks that it has not joined, as far as another thread can tell. */
static inline bool fork_stack_is_in_use(const struct fork_stack *stack)
{
    struct fork_state state = fork_stack_state(stack);
    return !state.armed || state.split > 0;
}

static inline uint32_t fork_stack_level(const struct fork_stack *stack, uint32_t index)
{
    return atomic_load_explicit(&stack->shown_level, memory_order_relaxed) +
           index * LEVELS_PER_CALL;
}

/* Claims the oldest public slot of the state that was just read; NULL if that has changed. The
 * thief calls fork_slot_begin, runs the slot and calls fork_slot_finish. */
filch_impl_slot *fork_stack_steal(struct fork_stack *stack, struct fork_state seen);
/* Asks the owner of a stack that is not ARMED to expose slots. True if an earlier request is still
 * unanswered. */
bool fork_stack_request(struct fork_stack *stack);
/* Forcing: begin on any number of stacks, one barrier_all_threads, then end on each. Begin is false
 * if there is no need. */
bool fork_stack_force_begin(struct fork_stack *stack, uint32_t thief_id);
void fork_stack_force_end(struct fork_stack *stack, uint32_t thief_id);

/* A slot's `theft` is 0, then the thief's id and its depth when it began, then this. */
#define FORK_DONE UINT64_MAX

static inline void fork_slot_begin(filch_impl_slot *slot, const struct fork_stack *thief)
{
    /* Publishes the thief's stack; pairs with the acquire in fork_slot_theft. */
    FILCH_IMPL_STORE(&slot->theft, (uint64_t)thief->id << 32 | fork_stack_depth(thief), RELEASE);
}

static inline void fork_slot_finish(filch_impl_slot *slot)
{
    /* Publishes the result; pairs with the acquire in fork_slot_theft. */
    FILCH_IMPL_STORE(&slot->theft, FORK_DONE, RELEASE);
}

static inline uint64_t fork_slot_theft(const filch_impl_slot *slot)
{
    /* Pairs with the releases in fork_slot_begin and fork_slot_finish. */
    return FILCH_IMPL_LOAD(&slot->theft, ACQUIRE);
}

#endif
