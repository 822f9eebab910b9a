/* A group's own `queue_limit`. */
#include "task/every_wait.h"

enum { ROOM = 4 };

static filch_pool *pool;
static filch_group *group;
static gate closed = GATE_CLOSED;
static tally counts;

static void set_up(size_t pools_limit)
{
    pool = POOL(.queue_limit = pools_limit);
    filch_group_options options = {.limit = 1, .queue_limit = ROOM};
    REQUIRE_OK(filch_group_create_with(pool, &group, &options));
    REQUIRE_OK(filch_group_submit(group, gate_pass, &closed));
    WAIT_UNTIL(closed.arrived == 1);
}

static void fill(int room)
{
    for (int i = 0; i < room; i++)
        REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group, .no_wait = true));
    REQUIRE_EQ(SUBMIT_TALLIED(pool, &counts, .group = group, .no_wait = true), -EAGAIN);
}

static void tear_down(void)
{
    gate_open(&closed);
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(full_group_refuses_or_times_out_and_holds_back_no_other_task)
{
    set_up(0);
    fill(ROOM);
    REQUIRE_EQ(SUBMIT_TALLIED(pool, &counts, .group = group, .wait_ns = MILLISECOND), -ETIMEDOUT);
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group, .delay_ns = 1, .no_wait = true));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .no_wait = true));
    tear_down();
    REQUIRE_TALLY(counts, ROOM + 2, 0);
}

static void submit_past_the_limit(void *unused)
{
    (void)unused;
    for (int i = 0; i < 2 * ROOM; i++)
        REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group, .no_wait = true));
}

TEST(pools_own_tasks_neither_wait_for_room_in_a_group_nor_take_any)
{
    set_up(0);
    start_and_await(FOR_FUTURE, pool, submit_past_the_limit, nullptr, FILCH_FOREVER);
    fill(ROOM);
    tear_down();
    REQUIRE_TALLY(counts, 3 * ROOM, 0);
}

TEST_EACH(refusal_by_one_limit_takes_no_room_under_the_other, pool_is_tighter, 2)
{
    int room = pool_is_tighter ? ROOM - 1 : ROOM;
    set_up(pool_is_tighter ? ROOM - 1 : ROOM + 1);
    fill(room);
    for (int i = 0; i < 2 * ROOM; i++)
        fill(0);
    gate_open(&closed);
    settle(pool);
    REQUIRE_OK(filch_pool_pause(pool));
    fill(room);
    REQUIRE_EQ(SUBMIT_TALLIED(pool, &counts, .no_wait = true), pool_is_tighter ? -EAGAIN : 0);
    REQUIRE_OK(filch_pool_resume(pool));
    tear_down();
}

static void *submit_and_wait_for_room(void *unused)
{
    (void)unused;
    return AS_POINTER(SUBMIT_TALLIED(pool, &counts, .group = group));
}

enum { BY_ROOM, BY_CANCELLING, BY_SHUTDOWN, RELEASES };

TEST_EACH(submitters_that_wait_for_a_group_are_released, way, RELEASES)
{
    pthread_t submitters[2 * ROOM];
    set_up(0);
    fill(ROOM);
    for (size_t i = 0; i < COUNT_OF(submitters); i++)
        submitters[i] = spawn_thread(submit_and_wait_for_room, nullptr);
    sleep_ns(5 * MILLISECOND);
    REQUIRE_EQ(stats_of(pool).tasks_queued, ROOM);
    if (way == BY_ROOM)
        gate_open(&closed);
    else if (way == BY_CANCELLING)
        filch_group_cancel(group);
    else
        REQUIRE_EQ(filch_pool_shutdown(pool, FILCH_DRAIN, 0), -ETIMEDOUT);
    for (size_t i = 0; i < COUNT_OF(submitters); i++)
        REQUIRE_EQ(AS_INT(join_thread(submitters[i])), way == BY_SHUTDOWN ? -ESHUTDOWN : 0);
    tear_down();
    REQUIRE_EQ(counts.finished + counts.cancelled, way == BY_SHUTDOWN ? ROOM : 3 * ROOM);
}

enum { FLOOD = SCALED(10000), WORKERS = 2 };

static atomic_int accepted, started;

static void *flood(void *unused)
{
    for (int i = 0; i < FLOOD; i++) {
        REQUIRE_OK(filch_group_submit(group, increment, &started));
        int so_far = ++accepted;
        REQUIRE_LE(so_far - started, ROOM + WORKERS);
    }
    return unused;
}

TEST(groups_limit_holds_against_a_flood_from_two_threads)
{
    pool = fixed_pool(WORKERS);
    REQUIRE_OK(filch_group_create_with(pool, &group, &(filch_group_options){.queue_limit = ROOM}));
    pthread_t other = spawn_thread(flood, nullptr);
    flood(nullptr);
    join_thread(other);
    tear_down();
    REQUIRE_EQ(started, 2 * FLOOD);
}
