/* Fork-join in a whole pool: parking against a fork, forced exposure, and parked joiners. */
#include "pools.h"

static void fork_one_and_stay(void *unused)
{
    (void)unused;
    filch_join(await_items, (void *)1, item_run, item_prepare(0));
}

static void fork_second_and_stay(void *unused)
{
    (void)unused;
    filch_join(await_items, (void *)2, item_run, item_prepare(1));
}

static void fork_two_and_stay(void *unused)
{
    filch_join(fork_second_and_stay, unused, item_run, item_prepare(0));
}

static void do_nothing(void *unused)
{
    (void)unused;
}

CHECK(fork_against_park, 1, 1500)
{
    OPEN_FIXED_POOL(2);
    model_explore();
    REQUIRE(filch_submit(pool, do_nothing, nullptr) == 0);
    filch_run(pool, fork_one_and_stay, nullptr);
    require_items_ran(1);
}

CHECK(private_fork_of_a_silent_owner_is_forced_out, 1, 1500)
{
    if (model_any(2))
        model_refuse_barrier();
    OPEN_FIXED_POOL(2);
    model_explore();
    filch_run(pool, fork_two_and_stay, nullptr);
    require_items_ran(2);
}

static void disarm_then_fork_and_stay(void *unused)
{
    for (int i = 0; i < FORK_TAKE_BACKS_BEFORE_DISARMING; i++)
        filch_join(do_nothing, unused, do_nothing, unused);
    fork_one_and_stay(unused);
}

CHECK(fork_onto_a_stack_left_unarmed_is_taken, 1, 1500)
{
    OPEN_FIXED_POOL(2);
    model_explore();
    filch_run(pool, disarm_then_fork_and_stay, nullptr);
    require_items_ran(1);
}

static unsigned thefts;

static void await_theft(void *unused)
{
    (void)unused;
    model_await(&thefts, 1);
}

static void note_theft_and_fork(void *unused)
{
    model_post(&thefts);
    fork_two_and_stay(unused);
}

static void join_a_thief_that_forks(void *unused)
{
    filch_join(await_theft, unused, note_theft_and_fork, unused);
}

/* The pool has no other worker, so only the joiner can run the thief's forks. */
CHECK(parked_joiner_wakes_to_leapfrog, 1, 2500)
{
    OPEN_FIXED_POOL(2);
    model_explore();
    REQUIRE(filch_submit(pool, join_a_thief_that_forks, nullptr) == 0);
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
    require_items_ran(2);
}

static void meet(void *item)
{
    item_run(item);
    model_await(&items_run, 2);
}

static void fork_a_meeting(void *unused)
{
    (void)unused;
    filch_join(await_items, (void *)2, meet, item_prepare(1));
}

static void fork_for_both_joiners(void *unused)
{
    model_post(&thefts);
    model_settle();
    model_explore();
    filch_join(fork_a_meeting, unused, meet, item_prepare(0));
}

static void await_second_theft(void *unused)
{
    (void)unused;
    model_await(&thefts, 2);
}

static void be_robbed_in_turn(void *unused)
{
    model_post(&thefts);
    filch_join(await_second_theft, unused, fork_for_both_joiners, unused);
}

static void join_a_thief_that_is_robbed(void *unused)
{
    filch_join(await_theft, unused, be_robbed_in_turn, unused);
}

/* The two forks wait for each other, so each needs a joiner of its own. */
CHECK(two_parked_joiners_wake_for_two_forks, 1, 1500)
{
    OPEN_FIXED_POOL(3);
    REQUIRE(filch_submit(pool, join_a_thief_that_is_robbed, nullptr) == 0);
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
    require_items_ran(2);
}

static unsigned cue;

static void await_cue(void *unused)
{
    (void)unused;
    model_await(&cue, 1);
}

static void hold_a_permit_as_caller(void *unused)
{
    filch_run(pool, await_cue, unused);
}

static void fork_as_a_caller_departs(void *unused)
{
    model_post(&thefts);
    model_settle();
    model_start(hold_a_permit_as_caller, nullptr);
    model_settle();
    model_explore();
    model_post(&cue);
    fork_one_and_stay(unused);
}

static void join_while_a_caller_has_the_permit(void *unused)
{
    filch_join(await_theft, unused, fork_as_a_caller_departs, unused);
}

CHECK(parked_joiner_wakes_when_a_permit_comes_free, 1, 1000)
{
    OPEN_FIXED_POOL(2);
    REQUIRE(filch_submit(pool, join_while_a_caller_has_the_permit, nullptr) == 0);
    model_await(&items_run, 1);
}

static void fork_pair(void *first)
{
    int number = (int)(intptr_t)first;
    filch_join(item_run, item_prepare(number), item_run, item_prepare(number + 1));
    REQUIRE(items[number].runs && items[number + 1].runs);
}

static void fork_tree(void *unused)
{
    (void)unused;
    filch_join(fork_pair, (void *)0, fork_pair, (void *)2);
    require_items_ran(4);
}

CHECK(tree_of_forks_among_three_threads, 1, 2000)
{
    OPEN_POOL(.min_workers = 2 * model_any(2), .max_workers = 3);
    model_explore();
    filch_run(pool, fork_tree, nullptr);
    close_pool();
}

static void expect_cancelled(void *item)
{
    REQUIRE(filch_cancelled());
    item_run(item);
}

static void expect_not_cancelled(void *item)
{
    REQUIRE(!filch_cancelled());
    item_run(item);
}

static void cancel_and_fork(void *group)
{
    filch_group_cancel(group);
    filch_join(await_items, (void *)2, expect_cancelled, item_prepare(1));
}

static void wait_for_a_cancelled_group(void *unused)
{
    (void)unused;
    filch_group *group;
    REQUIRE(filch_group_create(pool, &group) == 0);
    REQUIRE(filch_group_submit(group, cancel_and_fork, group) == 0);
    REQUIRE(filch_group_wait(group, FILCH_FOREVER) == -ECANCELED);
    filch_group_destroy(group);
}

static void fork_around_a_group(void *unused)
{
    filch_join(wait_for_a_cancelled_group, unused, expect_not_cancelled, item_prepare(0));
}

CHECK(stolen_fork_answers_for_its_own_task, 1, 1500)
{
    OPEN_FIXED_POOL(3);
    model_explore();
    filch_run(pool, fork_around_a_group, nullptr);
    require_items_ran(2);
}
