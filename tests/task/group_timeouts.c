/* Groups that fail by themselves when their time is up. */
#include "task/futures.h"

static filch_pool *pool;
static tally counts;

static filch_group *group_with(filch_group_options options)
{
    filch_group *group;
    REQUIRE_OK(filch_group_create_with(pool, &group, &options));
    return group;
}

static void poll_until_cancelled(void *unused)
{
    (void)unused;
    SPIN_UNTIL(filch_cancelled());
}

/* The cap leaves no worker free to notice the time. */
TEST(timeout_tells_running_tasks_and_cancels_the_rest)
{
    pool = fixed_pool(1);
    int64_t start = now_ns();
    filch_group *group = group_with((filch_group_options){.timeout_ns = 20 * MILLISECOND});
    REQUIRE_OK(filch_group_submit(group, poll_until_cancelled, nullptr));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group, .delay_ns = HOUR));
    REQUIRE_EQ(filch_group_wait(group, HOUR), -FILCH_EEXPIRED);
    REQUIRE_GE(now_ns() - start, 20 * MILLISECOND);
    REQUIRE_TALLY(counts, 0, 2);
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST_EACH(empty_group_expires_once_and_can_then_be_reset, is_paused, 2)
{
    pool = POOL(0);
    if (is_paused)
        REQUIRE_OK(filch_pool_pause(pool));
    filch_group *group = group_with((filch_group_options){.timeout_ns = MILLISECOND});
    WAIT_UNTIL(filch_group_status(group) == -FILCH_EEXPIRED);
    REQUIRE_OK(filch_pool_resume(pool));
    REQUIRE_OK(filch_group_reset(group));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group, .delay_ns = 3 * MILLISECOND));
    REQUIRE_OK(filch_group_wait(group, FILCH_FOREVER));
    REQUIRE_TALLY(counts, 1, 0);
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(timeout_cancels_nested_groups_and_not_the_parent)
{
    filch_group *parent = group_with((filch_group_options){});
    filch_group *group =
        group_with((filch_group_options){.parent = parent, .timeout_ns = MILLISECOND});
    filch_group *child = group_with((filch_group_options){.parent = group, .timeout_ns = HOUR});
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = child, .delay_ns = HOUR));
    REQUIRE_EQ(filch_group_wait(child, FILCH_FOREVER), -ECANCELED);
    REQUIRE_EQ(filch_group_status(group), -FILCH_EEXPIRED);
    REQUIRE_OK(filch_group_status(parent));
    filch_group_destroy(parent);
    filch_group_destroy(group);
    filch_group_destroy(child);
}

TEST(timeout_still_holds_once_the_group_is_closed)
{
    filch_future *emptied;
    filch_group *group = group_with((filch_group_options){.timeout_ns = 10 * MILLISECOND});
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group, .delay_ns = HOUR));
    REQUIRE_OK(filch_group_close(group, &emptied));
    REQUIRE_EQ(take_error(emptied), -FILCH_EEXPIRED);
}

TEST(timeout_still_holds_while_the_pool_drains)
{
    pool = POOL(0);
    filch_group *group = group_with((filch_group_options){.timeout_ns = 10 * MILLISECOND});
    REQUIRE_OK(filch_group_submit(group, poll_until_cancelled, nullptr));
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(filch_group_status(group), -FILCH_EEXPIRED);
    filch_group_destroy(group);
}

TEST_EACH(distant_timeout_is_no_task_and_keeps_nobody_waiting, never_comes, 2)
{
    test_heap heap = {};
    pool = POOL(.allocator = heap_allocator(&heap));
    filch_group *group =
        group_with((filch_group_options){.timeout_ns = never_comes ? FILCH_FOREVER : HOUR});
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group));
    REQUIRE_OK(filch_group_wait(group, FILCH_FOREVER));
    settle(pool);
    REQUIRE_EQ(stats_of(pool).tasks_queued, 0);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_OK(filch_group_status(group));
    filch_group_destroy(group);
    REQUIRE_EQ(heap.live_blocks, 0);
}

TEST(group_may_be_freed_just_as_it_expires)
{
    test_heap heap = {};
    pool = POOL(.allocator = heap_allocator(&heap));
    REPEAT_FOR (SECOND / 5, round) {
        filch_group *group = group_with((filch_group_options){.timeout_ns = 20 * MICROSECOND});
        compute_ns(round % 100 * MICROSECOND);
        filch_group_destroy(group);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(heap.live_blocks, 0);
}

TEST(negative_timeout_is_refused)
{
    filch_group *group = AS_POINTER(1);
    REQUIRE_EQ(filch_group_create_with(nullptr, &group, &(filch_group_options){.timeout_ns = -1}),
               -EINVAL);
    REQUIRE(group == nullptr);
}
