#include "queue/fork_stack.h"

enum { FIRST_TOUCHED = 1024 };

static void set_gates(struct fork_stack *stack, uint32_t limit, uint32_t floor)
{
    FILCH_IMPL_STORE(&stack->fast.limit, stack->slots + limit, RELAXED);
    FILCH_IMPL_STORE(&stack->fast.floor, stack->slots + floor, RELAXED);
}

static void shut_gates(struct fork_stack *stack)
{
    set_gates(stack, 0, stack->capacity);
}

void fork_stack_init(struct fork_stack *stack, uint32_t id, bool exposes_all)
{
    struct fork_state quiet = {0, 0, 0, true};
    atomic_store_explicit(&stack->word, fork_pack(quiet), memory_order_relaxed);
    stack->id = id;
    stack->exposes_all = exposes_all;
}

void fork_stack_attach(struct fork_stack *stack, filch_impl_slot *slots, uint32_t capacity,
                       uint32_t committed)
{
    stack->committed = committed;
    stack->slots = slots;
    stack->capacity = capacity;
    FILCH_IMPL_STORE(&stack->fast.head, slots, RELAXED);
    shut_gates(stack);
}

void fork_stack_open_hidden(struct fork_stack *stack)
{
    set_gates(stack, stack->committed - 1, 0);
}

/* An open `limit` stops the owner whenever its depth doubles, which tells how much to trim later.
 * The last stop is while the head is still a usable slot. */
static uint32_t open_limit(struct fork_stack *stack, uint32_t depth)
{
    if (depth >= stack->touched)
        stack->touched = depth < FIRST_TOUCHED / 2 ? FIRST_TOUCHED : 2 * depth;
    if (stack->touched >= stack->committed)
        stack->touched = stack->committed - 1;
    return stack->touched;
}

static struct fork_state rebalance(struct fork_state state, uint32_t depth, bool expose_all)
{
    if (state.top > depth) /* a stolen slot has just been joined */
        state.top = state.split = depth;
    if (expose_all)
        state.split = depth;
    else if (state.split > depth) /* take back half of the public part */
        state.split = state.top + (depth - state.top) / 2;
    if (state.split == state.top)
        state.split += forks_to_expose(depth - state.top);
    state.armed = expose_all || state.top == depth;
    state.mark = 0;
    return state;
}

/* Counts a join that takes back the last fork. True if the stack should stay unarmed. */
static bool offers_go_unwanted(struct fork_stack *stack)
{
    return !stack->exposes_all && ++stack->take_backs % FORK_TAKE_BACKS_BEFORE_DISARMING == 0;
}

static inline enum settled settle(struct fork_stack *stack, bool joining, bool expose_all)
{
    uint32_t depth = fork_stack_depth(stack);
    assert(depth < stack->committed || !stack->slots);
    uint32_t limit = open_limit(stack, depth);
    for (;;) {
        struct fork_state seen = fork_stack_state(stack);
        if (joining && depth < seen.top)
            return SETTLED_STOLEN;
        struct fork_state next = rebalance(seen, depth, expose_all || stack->exposes_all);
        assert(next.top <= next.split && next.split <= depth);
        /* If a forcer has just made the stack quiet, every thief may be asleep. */
        if (joining && next.armed && !fork_state_is_quiet(seen) && offers_go_unwanted(stack))
            next.armed = false;
        /* The gates come first: a forcer that shuts them later has marked the word before, which
         * fails the change below, and they are stored again. */
        if (next.armed)
            shut_gates(stack);
        else
            set_gates(stack, limit, next.split);
        if (!fork_stack_change(stack, seen, next))
            continue;
        if (joining && next.top == depth)
            stack->base_level += LEVELS_PER_FORK;
        atomic_store_explicit(&stack->shown_level, stack->base_level, memory_order_relaxed);
        atomic_store_explicit(&stack->settles, fork_stack_settles(stack) + 1, memory_order_relaxed);
        return fork_state_has_public(next) ? SETTLED_PUBLIC : SETTLED_QUIET;
    }
}

enum settled fork_stack_settle_fork(struct fork_stack *stack)
{
    return settle(stack, false, false);
}

enum settled fork_stack_settle_join(struct fork_stack *stack)
{
    return settle(stack, true, false);
}

enum settled fork_stack_expose_all(struct fork_stack *stack)
{
    return settle(stack, false, true);
}

void fork_stack_rest(struct fork_stack *stack)
{
    stack->take_backs = 0;
    stack->base_level = 0;
    if (!fork_stack_state(stack).armed)
        fork_stack_expose_all(stack);
}

filch_impl_slot *fork_stack_hold(struct fork_stack *stack)
{
    stack->take_backs = 0;
    filch_impl_slot *slot = fork_stack_head(stack);
    /* As in filch_impl_push. */
    FILCH_IMPL_STORE(&stack->fast.head, slot + 1, RELEASE);
    settle(stack, false, false);
    return slot;
}

void fork_stack_let_go(struct fork_stack *stack)
{
    filch_impl_slot *slot = fork_stack_head(stack) - 1;
    FILCH_IMPL_STORE(&slot->theft, 0, RELAXED);
    /* As in filch_impl_pop. */
    FILCH_IMPL_STORE(&stack->fast.head, slot, RELEASE);
    settle(stack, false, false);
}

filch_impl_slot *fork_stack_steal(struct fork_stack *stack, struct fork_state seen)
{
    struct fork_state next = seen;
    next.top++;
    next.mark = 0;
    return fork_stack_change(stack, seen, next) ? stack->slots + seen.top : nullptr;
}

bool fork_stack_request(struct fork_stack *stack)
{
    /* The gates share the owner's hottest cache line, so they are shut once per answer. */
    uint32_t answer = fork_stack_settles(stack) + 1;
    if (atomic_load_explicit(&stack->requested, memory_order_relaxed) == answer)
        return true;
    atomic_store_explicit(&stack->requested, answer, memory_order_relaxed);
    shut_gates(stack);
    return false;
}

bool fork_stack_force_begin(struct fork_stack *stack, uint32_t thief_id)
{
    struct fork_state seen = fork_stack_state(stack);
    struct fork_state marked = seen;
    marked.mark = thief_id;
    if (seen.armed || fork_state_has_public(seen) || !fork_stack_change(stack, seen, marked))
        return false;
    shut_gates(stack);
    return true;
}

void fork_stack_force_end(struct fork_stack *stack, uint32_t thief_id)
{
    struct fork_state seen = fork_stack_state(stack);
    if (seen.mark != thief_id)
        return;
    /* Pairs with the release in filch_impl_push and filch_impl_pop. */
    uint32_t depth = (uint32_t)(FILCH_IMPL_LOAD(&stack->fast.head, ACQUIRE) - stack->slots);
    struct fork_state forced = {seen.top, depth > seen.split ? depth : seen.split, 0, true};
    fork_stack_change(stack, seen, forced);
}
