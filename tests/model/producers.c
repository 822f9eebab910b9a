/* The sets of producers that searches and waits walk: no member is missed for good. */
#include "pools.h"
#include "sync/bitset.h"

static struct bitset set;
static bool was_told;

static void remove_and_tidy(void *unused)
{
    (void)unused;
    REQUIRE(bitset_remove(&set, 64));
    was_told = bitset_tidy(&set, 64);
}

CHECK(member_is_added_as_its_word_is_tidied, 4, 1000)
{
    bitset_add(&set, 64);
    int tidier = model_start(remove_and_tidy, nullptr);
    model_explore();
    bitset_add(&set, 65);
    bool was_missed = bitset_next(&set, 65) != 65;
    model_join(tidier);
    REQUIRE(!was_missed || was_told);
    REQUIRE(bitset_next(&set, 0) == 65);
}

static void add_with_an_item(void *member)
{
    item_prepare(0);
    bitset_add(&set, (unsigned)(uintptr_t)member);
}

CHECK(walk_sees_what_a_member_stands_for, 3, 0)
{
    int adder = model_start(add_with_an_item, (void *)(uintptr_t)(70 * model_any(2)));
    model_explore();
    if (bitset_next(&set, 0) >= 0)
        item_run(&items[0]);
    model_join(adder);
}

static void submit_and_end(void *unused)
{
    (void)unused;
    submit_item(1);
}

/* Counts move to the pool's totals as a worker parks or a thread ends, perhaps under a reader. */
CHECK(pool_wait_against_counts_that_move, 1, 1500)
{
    OPEN_FIXED_POOL(2);
    model_explore();
    submit_item(0);
    model_start(submit_and_end, nullptr);
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
    require_items_ran(1);
}

static filch_group *group;
static unsigned cue;

static void wait_for_group(void *unused)
{
    (void)unused;
    filch_group_wait(group, FILCH_FOREVER);
}

static void give_cue(void *unused)
{
    (void)unused;
    model_post(&cue);
}

/* The worker that unlists the producer then stays in a task, so only the waiter can run the item.
 * Its low priority keeps it out of the one lane that the group remembers. */
CHECK(waiter_finds_a_task_that_is_queued_as_its_producer_is_unlisted, 1, 1500)
{
    OPEN_FIXED_POOL(2);
    REQUIRE(filch_group_create(pool, &group) == 0);
    REQUIRE(filch_group_submit(group, give_cue, nullptr) == 0);
    filch_task_options options = {.group = group, .delay_ns = FILCH_FOREVER};
    REQUIRE(filch_submit_with(pool, give_cue, nullptr, &options) == 0);
    model_settle();
    REQUIRE(filch_submit(pool, wait_for_group, nullptr) == 0);
    model_settle();
    REQUIRE(filch_submit(pool, give_cue, nullptr) == 0);
    model_await(&cue, 2);
    model_explore();
    REQUIRE(filch_submit(pool, await_items, (void *)1) == 0);
    options = (filch_task_options){.group = group, .priority = FILCH_PRIORITY_LOW};
    REQUIRE(filch_submit_with(pool, item_run, item_prepare(0), &options) == 0);
    model_await(&items_run, 1);
}
