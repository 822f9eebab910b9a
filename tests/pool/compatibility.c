/* Programs compiled against older or newer structs, and callers that cannot use macros. */
#include "support/support.h"

#include <string.h>

static void *pass_result_on(void *arg, void *result, int status)
{
    (void)arg, (void)status;
    return result;
}

TEST(calls_that_are_macros_are_real_symbols_too)
{
    filch_pool *pool;
    filch_group *group;
    filch_future *future;
    filch_stats stats;
    tally counts = {};
    atomic_int halves = 0;
    filch_task_options options = {.done = tally_done};

    REQUIRE_OK((filch_pool_create)(&pool, &(filch_config){.parallelism = 3}));
    REQUIRE_EQ(filch_pool_parallelism(pool), 3);
    REQUIRE_OK((filch_group_create_with)(pool, &group, &(filch_group_options){.limit = 1}));
    REQUIRE_OK((filch_submit_with)(pool, tally_run, &counts, &options));
    REQUIRE_OK((filch_async_with)(pool, &future, tally_run_async, &counts, &options));
    REQUIRE_OK((filch_future_then_with)(future, nullptr, pass_result_on, nullptr, nullptr));
    REQUIRE_OK((filch_timer_start_with)(pool, nullptr, tally_run, &counts, 1, 0, &options));
    (filch_join)(increment, &halves, increment, &halves);
    settle(pool);
    REQUIRE_OK((filch_pool_stats)(pool, &stats));

    REQUIRE_TALLY(counts, 3, 0);
    REQUIRE_EQ(halves, 2);
    REQUIRE_EQ(stats.tasks_run, 4);
    filch_future_release(future);
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(fields_past_an_older_struct_are_neither_read_nor_written)
{
    filch_pool *pool;
    filch_config config = {.parallelism = 3, .stack_size = 1};
    REQUIRE_OK(filch_pool_create_sized(&pool, &config, offsetof(filch_config, stack_size)));
    REQUIRE_EQ(filch_pool_parallelism(pool), 3);

    tally counts = {};
    filch_task_options options = {.done = tally_done};
    REQUIRE_OK(filch_submit_with_sized(pool, tally_run, &counts, &options,
                                       offsetof(filch_task_options, done)));
    settle(pool);
    REQUIRE_EQ(counts.runs, 1);
    REQUIRE_EQ(counts.finished, 0);

    filch_stats stats = {.steals = 12345};
    REQUIRE_OK(filch_pool_stats_sized(pool, &stats, offsetof(filch_stats, steals)));
    REQUIRE_EQ(stats.tasks_run, 1);
    REQUIRE_EQ(stats.steals, 12345);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(newer_struct_works_while_its_unknown_fields_are_zero)
{
    struct {
        filch_config known;
        uint64_t unknown;
    } config = {.known.parallelism = 3};
    filch_pool *pool;
    REQUIRE_OK(filch_pool_create_sized(&pool, &config.known, sizeof config));
    REQUIRE_EQ(filch_pool_parallelism(pool), 3);

    struct {
        filch_stats known;
        uint64_t unknown;
    } stats = {.unknown = 1};
    REQUIRE_OK(filch_pool_stats_sized(pool, &stats.known, sizeof stats));
    REQUIRE_EQ(stats.unknown, 0);
    REQUIRE_OK(filch_pool_destroy(pool));

    config.unknown = 1;
    REQUIRE_EQ(filch_pool_create_sized(&pool, &config.known, sizeof config), -EINVAL);
}
