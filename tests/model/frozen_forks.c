/* Forks are forced out of a frozen owner, and a frozen thief or forcer stops nobody. */
#include "frozen.h"
#include "stacks.h"

static void steal_until(unsigned count)
{
    while (model_posts(&items_run) < count) {
        force_and_steal(&stacks[2]);
        cpu_relax();
    }
}

static void fork_three(void)
{
    open_stacks(true);
    for (int i = 0; i < 3; i++)
        fork_item(&stacks[0], i);
}

static void fork_and_join(void *stack)
{
    fork_item(stack, 3);
    join_item(stack);
}

CHECK(forcer_passes_a_frozen_owner, 1, 1000)
{
    fork_three();
    if (model_any(2)) /* so that the fork takes the slow path */
        fork_stack_request(&stacks[0]);
    int owner = start_victim(fork_and_join, &stacks[0]);
    while (!items[0].runs || !items[1].runs || !items[2].runs) {
        force_and_steal(&stacks[2]);
        cpu_relax();
    }
    thaw_and_join(owner);
    require_items_ran(4);
}

static void only_force(void *thief)
{
    fork_stack_request(&stacks[0]);
    force(thief, &stacks[0]);
}

CHECK(owner_passes_a_frozen_forcer, 2, 1000)
{
    fork_three();
    run_stolen(&stacks[2], try_steal(&stacks[0]));
    int forcer = start_victim(only_force, &stacks[1]);
    fork_and_join(&stacks[0]);
    for (int i = 0; i < 3; i++)
        join_item(&stacks[0]);
    require_items_ran(4);
    thaw_and_join(forcer);
}

/* A fork that the victim has claimed is its own to run; the other two must not wait for it. */
CHECK(forcer_passes_a_frozen_forcer_or_thief, 2, 1000)
{
    fork_three();
    if (model_any(2))
        run_stolen(&stacks[2], try_steal(&stacks[0]));
    int thief = start_victim(force_and_steal, &stacks[1]);
    steal_until(2);
    thaw_and_join(thief);
    steal_until(3);
    require_items_ran(3);
}

static void leapfrog(void *awaited)
{
    filch_impl_slot *slot = leapfrog_steal(&table, awaited, &stacks[0], stacks[1].id);
    if (slot)
        run_stolen(&stacks[1], slot);
}

CHECK(thief_passes_a_frozen_leapfrogger, 2, 1000)
{
    open_stacks(true);
    fork_item(&stacks[1], 3);
    filch_impl_slot *awaited = try_steal(&stacks[1]);
    fork_slot_begin(awaited, &stacks[0]);
    for (int i = 0; i < 3; i++)
        fork_item(&stacks[0], i);
    int joiner = start_victim(leapfrog, awaited);
    steal_until(2);
    thaw_and_join(joiner);
    steal_until(3);
    require_items_ran(3);
}
