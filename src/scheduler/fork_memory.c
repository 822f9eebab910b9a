#include "scheduler/fork_memory.h"

#include <filch/typed.h>

#include "base/error.h"
#include "platform/platform.h"

enum {
    COMMIT_UNIT = 64 * 1024,
    KEPT_BYTES = 4 * COMMIT_UNIT,
    /* Where address space is capped, a stack reserves one part in this many of what is left. */
    SHARE_OF_ADDRESS_SPACE = 128
};

static size_t bytes_for(size_t slots)
{
    return (slots * sizeof(filch_impl_slot) + COMMIT_UNIT - 1) / COMMIT_UNIT * COMMIT_UNIT;
}

static uint32_t slots_in(size_t bytes, uint32_t most)
{
    return bytes / sizeof(filch_impl_slot) < most ? (uint32_t)(bytes / sizeof(filch_impl_slot))
                                                  : most;
}

bool fork_memory_reserve(struct fork_stack *stack)
{
    size_t share = address_space_left() / SHARE_OF_ADDRESS_SPACE;
    uint32_t capacity = slots_in(share > COMMIT_UNIT ? share : COMMIT_UNIT, FILCH_MAX_FORKS + 1);
    filch_impl_slot *slots;
    while (!(slots = pages_reserve(bytes_for(capacity))) && bytes_for(capacity) > COMMIT_UNIT)
        capacity /= 2;
    if (slots && pages_commit(slots, COMMIT_UNIT))
        fork_stack_attach(stack, slots, capacity, slots_in(COMMIT_UNIT, capacity));
    else if (slots)
        pages_release(slots, bytes_for(capacity));
    return stack->slots != nullptr;
}

void fork_memory_grow(struct fork_stack *stack)
{
    uint32_t depth = fork_stack_depth(stack);
    if (depth < stack->committed)
        return;
    if (depth >= stack->capacity)
        fatal("the fork stack is full: this thread has more than %u forks not yet joined",
              stack->capacity - 1);
    size_t had = bytes_for(stack->committed);
    uint32_t committed = slots_in(2 * had, stack->capacity);
    if (!pages_commit((char *)stack->slots + had, bytes_for(committed) - had))
        fatal("there is no memory for a fork stack of more than %u forks", depth - 1);
    stack->committed = committed;
}

/* The pages stay readable, since a joiner may be following a stale trail through them. */
void fork_memory_trim(struct fork_stack *stack)
{
    size_t used = bytes_for(stack->touched);
    if (used <= KEPT_BYTES)
        return;
    pages_discard((char *)stack->slots + KEPT_BYTES, used - KEPT_BYTES);
    stack->touched = slots_in(KEPT_BYTES, stack->capacity);
}

void fork_memory_release(struct fork_stack *stack)
{
    if (stack->slots)
        pages_release(stack->slots, bytes_for(stack->capacity));
}
