/* Each fork runs once, a silent owner strands none, and a joiner takes only descendants. */
#include "stacks.h"

static void ask_and_steal(void *thief)
{
    fork_stack_request(&stacks[0]);
    filch_impl_slot *slot = try_steal(&stacks[0]);
    if (slot)
        run_stolen(thief, slot);
}

/* Leaves the first fork stolen and finished, and the second private. */
static void hide_a_fork(void)
{
    open_stacks(true);
    fork_item(&stacks[0], 0);
    fork_item(&stacks[0], 1);
    run_stolen(&stacks[1], try_steal(&stacks[0]));
}

static void join_fork_and_join(void)
{
    join_item(&stacks[0]);
    fork_item(&stacks[0], 2);
    fork_item(&stacks[0], 3);
    for (int i = 0; i < 3; i++)
        join_item(&stacks[0]);
}

CHECK(join_against_forced_exposure, 4, 5000)
{
    hide_a_fork();
    int thief = model_start(force_and_steal, &stacks[1]);
    model_explore();
    join_fork_and_join();
    model_join(thief);
    require_items_ran(4);
}

static void race_two_thieves(void (*second)(void *))
{
    hide_a_fork();
    int thieves[] = {model_start(force_and_steal, &stacks[1]), model_start(second, &stacks[2])};
    model_explore();
    join_fork_and_join();
    model_join(thieves[0]);
    model_join(thieves[1]);
    require_items_ran(4);
}

CHECK(join_against_two_forcers, 2, 5000)
{
    race_two_thieves(force_and_steal);
}

CHECK(join_against_a_forcer_and_a_request, 2, 5000)
{
    race_two_thieves(ask_and_steal);
}

/* Workers sleep when a stack is quiet, so a quiet one must hold nothing. */
CHECK(quiet_stack_hides_no_fork, 5, 2000)
{
    hide_a_fork();
    int thief = model_start(force_and_steal, &stacks[1]);
    model_explore();
    fork_item(&stacks[0], 2);
    fork_item(&stacks[0], 3);
    model_join(thief);
    while (!fork_state_is_quiet(fork_stack_state(&stacks[0])))
        force_and_steal(&stacks[1]);
    require_items_ran(4);
}

CHECK(owner_that_disarms_races_a_forcer, 3, 3000)
{
    open_stacks(true);
    int thief = model_start(force_and_steal, &stacks[1]);
    model_explore();
    for (int i = 0; i <= FORK_TAKE_BACKS_BEFORE_DISARMING; i++) {
        fork_item(&stacks[0], i);
        join_item(&stacks[0]);
    }
    fork_stack_rest(&stacks[0]);
    REQUIRE(fork_state_is_quiet(fork_stack_state(&stacks[0])));
    model_join(thief);
    require_items_ran(FORK_TAKE_BACKS_BEFORE_DISARMING + 1);
}

static bool seemed_quiet;

static void force_and_look(void *thief)
{
    force(thief, &stacks[0]);
    seemed_quiet = fork_state_is_quiet(fork_stack_state(&stacks[0]));
}

/* A thief that has seen it quiet may be asleep, and a join announces nothing. */
CHECK(join_disarms_no_stack_that_a_forcer_has_made_quiet, 3, 2000)
{
    hide_a_fork();
    stacks[0].take_backs = FORK_TAKE_BACKS_BEFORE_DISARMING - 1;
    int thief = model_start(force_and_look, &stacks[1]);
    model_explore();
    join_item(&stacks[0]);
    model_join(thief);
    REQUIRE(!seemed_quiet || fork_state_is_quiet(fork_stack_state(&stacks[0])));
}

CHECK(stack_without_a_barrier_exposes_everything, 2, 2000)
{
    model_refuse_barrier();
    open_stacks(false);
    int thieves[] = {model_start(ask_and_steal, &stacks[1]),
                     model_start(ask_and_steal, &stacks[2])};
    model_explore();
    fork_item(&stacks[0], 0);
    fork_item(&stacks[0], 1);
    REQUIRE(fork_stack_state(&stacks[0]).split == 2);
    join_fork_and_join();
    model_join(thieves[0]);
    model_join(thieves[1]);
    require_items_ran(4);
}

enum { AWAITED, DESCENDANT, UNRELATED };

/* The unrelated fork takes the same slot, behind the same word, as the descendant did. */
static void finish_then_fork_unrelated(void *awaited)
{
    join_item(&stacks[1]);
    item_run(item_in(awaited));
    fork_slot_finish(awaited);
    fork_item(&stacks[1], UNRELATED);
    join_item(&stacks[1]);
}

CHECK(leapfrog_takes_only_descendants, 3, 5000)
{
    open_stacks(true);
    fork_item(&stacks[0], AWAITED);
    filch_impl_slot *awaited = try_steal(&stacks[0]);
    fork_slot_begin(awaited, &stacks[1]);
    fork_item(&stacks[1], DESCENDANT);
    int thief = model_start(finish_then_fork_unrelated, awaited);
    model_explore();
    struct fork_stack *victim = leapfrog_prospect(&table, awaited);
    filch_impl_slot *slot =
        victim ? leapfrog_steal(&table, awaited, victim, stacks[0].id) : nullptr;
    if (slot) {
        REQUIRE(item_in(slot) == &items[DESCENDANT]);
        run_stolen(&stacks[0], slot);
    }
    join_item(&stacks[0]);
    model_join(thief);
    require_items_ran(3);
}

static void arrive_and_steal(void *unused)
{
    (void)unused;
    static struct fork_stack newcomer;
    fork_stack_init(&newcomer, STACKS + 1, false);
    REQUIRE(table_append(&table, &(filch_allocator){}, &newcomer));
    run_stolen(&newcomer, try_steal(&stacks[0]));
}

CHECK(joiner_follows_a_thief_that_is_new, 3, 0)
{
    open_stacks(true);
    fork_item(&stacks[0], AWAITED);
    int thief = model_start(arrive_and_steal, nullptr);
    model_explore();
    REQUIRE(!leapfrog_prospect(&table, &slots[0][0]));
    model_join(thief);
}
