/* Fork stacks without a pool around them. */
#ifndef FILCH_TESTS_MODEL_STACKS_H
#define FILCH_TESTS_MODEL_STACKS_H

/* The inlined fork and join call the slow paths below. */
#define filch_impl_v1_forked settle_fork
#define filch_impl_v1_joining settle_join
#include "ledger.h"
#include "queue/leapfrog.h"

enum { STACKS = 3, SLOTS = 8 };

static struct fork_stack stacks[STACKS];
static filch_impl_slot slots[STACKS][SLOTS];
static struct table table;

static inline void open_stacks(bool has_barrier)
{
    for (uint32_t i = 0; i < STACKS; i++) {
        fork_stack_init(&stacks[i], i + 1, !has_barrier);
        fork_stack_attach(&stacks[i], slots[i], SLOTS, SLOTS);
        REQUIRE(table_append(&table, &(filch_allocator){}, &stacks[i]));
    }
}

static inline struct item *item_in(const filch_impl_slot *slot)
{
    return &items[slot->payload[0]];
}

/* The slow paths of scheduler/join.c, less the waking and the sleeping. */

__attribute__((weak)) void settle_fork(filch_impl_stack *stack)
{
    fork_stack_settle_fork((struct fork_stack *)stack);
}

__attribute__((weak)) bool settle_join(filch_impl_stack *fast)
{
    struct fork_stack *stack = (struct fork_stack *)fast;
    if (fork_stack_settle_join(stack) != SETTLED_STOLEN)
        return true;
    for (filch_impl_slot *slot = fork_stack_hold(stack); fork_slot_theft(slot) != FORK_DONE;)
        cpu_relax();
    fork_stack_let_go(stack);
    return false;
}

static inline void fork_item(struct fork_stack *stack, int number)
{
    filch_impl_slot *slot = fork_stack_head(stack);
    slot->payload[0] = (unsigned char)(item_prepare(number) - items);
    filch_impl_push(&stack->fast, slot, nullptr);
}

static inline void join_item(struct fork_stack *stack)
{
    filch_impl_slot *slot = fork_stack_head(stack) - 1;
    if (filch_impl_pop(&stack->fast, slot))
        item_run(item_in(slot));
    REQUIRE(item_in(slot)->runs == 1);
}

static inline void run_stolen(struct fork_stack *thief, filch_impl_slot *slot)
{
    fork_slot_begin(slot, thief);
    item_run(item_in(slot));
    fork_slot_finish(slot);
}

static inline filch_impl_slot *try_steal(struct fork_stack *victim)
{
    struct fork_state seen = fork_stack_state(victim);
    return fork_state_has_public(seen) ? fork_stack_steal(victim, seen) : nullptr;
}

static inline void force(struct fork_stack *thief, struct fork_stack *victim)
{
    if (fork_stack_force_begin(victim, thief->id) && barrier_all_threads())
        fork_stack_force_end(victim, thief->id);
}

/* The first stack is the victim. */
static inline void force_and_steal(void *thief)
{
    force(thief, &stacks[0]);
    filch_impl_slot *slot = try_steal(&stacks[0]);
    if (slot)
        run_stolen(thief, slot);
}

#endif
