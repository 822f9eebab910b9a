#include "support/support.h"

enum { ROOM = 64 };

typedef struct {
    size_t count;
    filch_worker_stats of[ROOM];
} workers;

static workers workers_of(filch_pool *pool)
{
    workers all;
    REQUIRE_OK(filch_pool_worker_stats(pool, all.of, ROOM, &all.count));
    REQUIRE_LE(all.count, ROOM);
    return all;
}

static void compute_a_while(void *unused)
{
    (void)unused;
    compute_ns(5 * MILLISECOND);
}

TEST(workers_add_up_to_the_pool)
{
    filch_pool *pool = fixed_pool(3);
    submit_many(pool, do_nothing, nullptr, 1000);
    settle(pool);
    REQUIRE_EQ(fib_by_joins(pool, 20), 6765);
    settle(pool);
    REQUIRE_OK(filch_pool_pause(pool));
    /* A worker that has been woken shows as parked until it gets a CPU. */
    await_silence("filch");

    filch_stats total = stats_of(pool), sum = {};
    workers all = workers_of(pool);
    for (size_t i = 0; i < all.count; i++) {
        REQUIRE_EQ(all.of[i].is_caller, i >= 3);
        REQUIRE_EQ(all.of[i].index, i % 3);
        REQUIRE_EQ(all.of[i].state, i < 3 ? FILCH_WORKER_PARKED : FILCH_WORKER_ABSENT);
        sum.tasks_run += all.of[i].tasks_run;
        sum.steals += all.of[i].steals;
        sum.barriers += all.of[i].barriers;
        sum.busy_ns += all.of[i].busy_ns;
    }
    REQUIRE_EQ(sum.tasks_run, 1001);
    REQUIRE_EQ(total.tasks_run, 1001);
    REQUIRE_EQ(sum.steals, total.steals);
    REQUIRE_EQ(sum.barriers, total.barriers);
    REQUIRE_EQ(sum.busy_ns, total.busy_ns);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static thread_local unsigned hook_index;

static void note_index(void *unused, unsigned index)
{
    (void)unused;
    hook_index = index;
}

static void block_as_own_index(void *unused)
{
    (void)unused;
    REQUIRE_EQ(workers_of(nullptr).of[hook_index].state, FILCH_WORKER_RUNNING);
    filch_blocking_begin();
    REQUIRE_EQ(workers_of(nullptr).of[hook_index].state, FILCH_WORKER_BLOCKED);
    filch_blocking_end();
}

TEST(index_is_the_hooks_even_when_a_caller_came_first)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = POOL(.parallelism = 2, .max_workers = 2, .on_worker_start = note_index);
    filch_run(pool, do_nothing, nullptr);
    occupy(pool, &closed, 1);
    REQUIRE_OK(filch_submit(pool, block_as_own_index, nullptr));
    WAIT_UNTIL(stats_of(pool).tasks_run == 2);
    workers all = workers_of(pool);
    REQUIRE(all.of[all.count - 1].is_caller);
    REQUIRE_EQ(all.of[all.count - 1].tasks_run, 1);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(time_is_busy_in_a_task_idle_when_parked_and_neither_once_retired)
{
    gate closed = GATE_CLOSED;
    int64_t began = now_ns();
    filch_pool *pool = POOL(.min_workers = 1, .max_workers = 1, .idle_timeout_ms = 1);
    occupy(pool, &closed, 1);
    filch_stats before = stats_of(pool);
    sleep_ns(2 * MILLISECOND);
    REQUIRE_GE(stats_of(pool).busy_ns, before.busy_ns + 2 * MILLISECOND);
    REQUIRE_EQ(stats_of(pool).idle_ns, before.idle_ns);

    gate_open(&closed);
    run_on_worker(pool, compute_a_while, nullptr);
    WAIT_UNTIL(stats_of(pool).workers_parked == 1);
    before = stats_of(pool);
    REQUIRE_GE(before.busy_ns, 7 * MILLISECOND);
    sleep_ns(2 * MILLISECOND);
    REQUIRE_EQ(stats_of(pool).busy_ns, before.busy_ns);
    REQUIRE_GE(stats_of(pool).idle_ns, before.idle_ns + 2 * MILLISECOND);

    REQUIRE_OK(filch_pool_resize(pool, 0, 1));
    WAIT_UNTIL(stats_of(pool).workers_alive == 0);
    before = stats_of(pool);
    REQUIRE_LE(before.busy_ns + before.idle_ns, now_ns() - began);
    REQUIRE_EQ(stats_of(pool).idle_ns, before.idle_ns);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(short_array_gets_the_count_and_is_not_overrun)
{
    filch_pool *pool = fixed_pool(3);
    filch_worker_stats two[2] = {{.index = 77}, {.index = 77}};
    size_t count = 0;
    REQUIRE_OK(filch_pool_worker_stats(pool, nullptr, 0, &count));
    REQUIRE_EQ(count, 3);
    REQUIRE_OK((filch_pool_worker_stats)(pool, two, 1, &count));
    REQUIRE_EQ(two[0].index, 0);
    REQUIRE_EQ(two[1].index, 77);
    REQUIRE_EQ(filch_pool_worker_stats(pool, nullptr, 1, &count), -EINVAL);
    REQUIRE_EQ(filch_pool_worker_stats(pool, two, 2, nullptr), -EINVAL);
    REQUIRE_OK(filch_pool_destroy(pool));
}
