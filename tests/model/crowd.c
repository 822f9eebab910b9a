/* What threads do in a crowd (policy/crowd.h), which here is as small as one or two. */
#include "pools.h"
#include "queues.h"

int model_smallest_crowd = 4;

static bool widens;

static void steal_widely(void *unused)
{
    (void)unused;
    struct entry tasks[DEQUE_WIDEST_STEAL];
    unsigned section = read_section_begin();
    unsigned count = deque_steal_some(&deque, tasks, DEQUE_WIDEST_STEAL, widens);
    read_section_end(section);
    for (unsigned i = 0; i < count; i++)
        run_task(tasks[i]);
}

/* The first steal makes the deque wide, before the owner pops or while it does. */
static void race_wide_steals_and_pops(int count)
{
    open_blocks();
    push_items(0, count);
    if (model_any(2))
        steal_widely(nullptr);
    int thieves[] = {model_start(steal_widely, nullptr), model_start(steal_widely, nullptr)};
    model_explore();
    pop_all();
    model_join(thieves[0]);
    model_join(thieves[1]);
    require_items_ran(count);
}

CHECK(wide_steals_against_pops, 2, 5000)
{
    widens = false;
    race_wide_steals_and_pops(4 + (int)model_any(3));
}

CHECK(wide_steals_of_the_last_entries_against_pops, 2, 5000)
{
    widens = true;
    race_wide_steals_and_pops(1 + (int)model_any(4));
}

static void take_in_bulk(void *unused)
{
    struct entry tasks[2];
    for (unsigned count; (count = lane_take_bulk(&lane, tasks, 2));)
        for (unsigned i = 0; i < count; i++)
            run_task(tasks[i]);
    drain_lane(unused);
}

static void drain_and_sweep(void *unused)
{
    drain_lane(unused);
    sweep(unused);
}

CHECK(bulk_claims_overshoot_segments_that_are_freed, 2, 5000)
{
    open_blocks();
    struct lane_writer writer = {.lane = &lane};
    write_items(&writer, 0, 1);
    int consumers[] = {model_start(take_in_bulk, nullptr), model_start(take_in_bulk, nullptr),
                       model_start(drain_and_sweep, nullptr)};
    model_explore();
    write_items(&writer, 1, 4);
    for (int i = 0; i < 3; i++)
        model_join(consumers[i]);
    drain_lane(nullptr);
    require_items_ran(4);
    lane_destroy(&lane, &blocks);
    blocks_destroy(&blocks);
    REQUIRE(model_bytes_in_use() == 0);
}

static void open_crowd(unsigned workers)
{
    model_smallest_crowd = 1 + (int)model_any(2);
    OPEN_FIXED_POOL(workers);
    model_explore();
}

CHECK(submit_against_park_of_an_uncounted_searcher, 1, 3000)
{
    open_crowd(1 + model_any(2));
    for (int i = 0; i < 2; i++) {
        submit_item(i);
        model_await(&items_run, (unsigned)i + 1);
    }
    close_pool();
}

static void meet_all_three(void *item)
{
    item_run(item);
    model_await(&items_run, 3);
}

/* The three end together, so each may take another for its witness. */
CHECK(recruits_take_a_batch_and_the_last_reports_quiescence, 1, 4000)
{
    open_crowd(3);
    void *batch[] = {item_prepare(0), item_prepare(1), item_prepare(2)};
    REQUIRE(filch_submit_batch(pool, meet_all_three, batch, 3, nullptr) == 0);
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
    require_items_ran(3);
    close_pool();
}

static void fill_group_and_wait(void *unused)
{
    (void)unused;
    filch_group *group;
    REQUIRE(filch_group_create(pool, &group) == 0);
    for (int i = 0; i < 3; i++)
        REQUIRE(filch_group_submit(group, item_run, item_prepare(i)) == 0);
    model_await(&items_run, 2);
    REQUIRE(filch_group_wait(group, FILCH_FOREVER) == 0);
    require_items_ran(3);
    filch_group_destroy(group);
}

CHECK(group_empties_though_its_workers_search_before_they_flush, 1, 2000)
{
    open_crowd(2);
    REQUIRE(filch_submit(pool, fill_group_and_wait, nullptr) == 0);
    close_pool();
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

CHECK(searchers_force_a_silent_owner_in_turn, 1, 3000)
{
    open_crowd(3);
    filch_run(pool, fork_two_and_stay, nullptr);
    require_items_ran(2);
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

CHECK(joiner_forces_its_thief_in_turn, 1, 3000)
{
    open_crowd(2);
    REQUIRE(filch_submit(pool, join_a_thief_that_forks, nullptr) == 0);
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
    require_items_ran(2);
}

static unsigned hooks;

static void stall_the_first(void *unused, unsigned index)
{
    (void)unused, (void)index;
    model_post(&hooks);
    if (model_posts(&hooks) == 1)
        model_await(&items_run, 1);
}

static void return_at_once(void *unused, unsigned index)
{
    (void)unused, (void)index;
}

/* With one worker no other can be started, so no timeout makes up for a lost vacancy. */
CHECK(vacancy_against_a_newcomer, 1, 3000)
{
    bool stalls = model_any(2);
    OPEN_POOL(.max_workers = 1U + stalls,
              .on_worker_start = stalls ? stall_the_first : return_at_once);
    model_explore();
    submit_item(0);
    model_await(&items_run, 1);
    close_pool();
}

static void refuse_threads(void *unused)
{
    (void)unused;
    cpu_relax();
    model_refuse_threads();
}

/* The first thread of the batch starts the second. */
CHECK(batch_of_threads_against_refusal_and_destruction, 1, 3000)
{
    model_smallest_crowd = 1;
    OPEN_POOL(.max_workers = 2);
    model_explore();
    REQUIRE(filch_pool_resize(pool, 2, 2) == 0);
    if (model_any(2))
        model_start(refuse_threads, nullptr);
    submit_item(0);
    close_pool();
    require_items_ran(1);
}
