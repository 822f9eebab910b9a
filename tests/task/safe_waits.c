/* A waiter runs only work that its wait depends on. */
#include "futures.h"

static filch_pool *pool;
static thread_local bool is_waiting;
static atomic_int unrelated_runs;

static void unrelated_task(void *unused)
{
    (void)unused;
    REQUIRE(!is_waiting);
    unrelated_runs++;
}

static void *fib(void *number)
{
    int n = AS_INT(number);
    if (n < 2)
        return number;
    filch_future *older = async(nullptr, fib, AS_POINTER(n - 1));
    filch_future *newer = async(nullptr, fib, AS_POINTER(n - 2));
    int a = take(older);
    return AS_POINTER(a + take(newer));
}

TEST_EACH(tasks_that_wait_for_their_children_finish, extra_workers, 4)
{
    filch_future *roots[8];
    pool = fixed_pool(1 + (unsigned)extra_workers);
    for (int i = 0; i < 8; i++)
        roots[i] = async(pool, fib, AS_POINTER(16));
    for (int i = 0; i < 8; i++)
        REQUIRE_EQ(take(roots[i]), 987);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static gate work_is_queued = GATE_CLOSED;
static filch_group *group;
static filch_future *outside_future;
static atomic_int member_runs;

static void queue_members_among_unrelated_tasks(void)
{
    for (int i = 0; i < 30; i++) {
        filch_task_options options = {.group = group, .priority = (filch_priority)(i % 3 - 1)};
        REQUIRE_OK(filch_submit_with(pool, increment, &member_runs, &options));
        REQUIRE_OK(filch_submit(pool, unrelated_task, nullptr));
    }
}

static void *wait_for_work_from_everywhere(void *unused)
{
    queue_members_among_unrelated_tasks();
    gate_pass(&work_is_queued);
    is_waiting = true;
    REQUIRE_EQ(take(outside_future), 2);
    REQUIRE_OK(filch_group_wait(group, FILCH_FOREVER));
    is_waiting = false;
    return unused;
}

TEST_EACH(lone_waiter_runs_its_work_wherever_queued_and_nothing_else, spare_worker, 2)
{
    gate closed = GATE_CLOSED;
    pool = fixed_pool(1 + (unsigned)spare_worker);
    occupy(pool, &closed, spare_worker);
    REQUIRE_OK(filch_group_create(pool, &group));
    filch_future *waiter = async(pool, wait_for_work_from_everywhere, nullptr);
    WAIT_UNTIL(work_is_queued.arrived == 1);
    queue_members_among_unrelated_tasks();
    outside_future = then(async(pool, identity, AS_POINTER(1)), add_one, nullptr);
    gate_open(&work_is_queued);

    take(waiter);
    REQUIRE_EQ(member_runs, 60);
    gate_open(&closed);
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(unrelated_runs, 60);
}

static void *wait_for_work_that_is_not_yet_due(void *unused)
{
    filch_future *delayed;
    REQUIRE_OK(filch_async_with(nullptr, &delayed, identity, AS_POINTER(3),
                                &(filch_task_options){.delay_ns = 2 * MILLISECOND}));
    REQUIRE_EQ(take(delayed), 3);
    REQUIRE_OK(filch_submit_with(nullptr, increment, &member_runs,
                                 &(filch_task_options){.group = group, .delay_ns = MILLISECOND}));
    REQUIRE_OK(filch_group_wait(group, FILCH_FOREVER));
    return unused;
}

static void *wait_for_continuation_of(void *source)
{
    return AS_POINTER(take(then(source, add_one, nullptr)));
}

TEST(only_worker_runs_awaited_work_that_becomes_ready_while_it_sleeps)
{
    pool = fixed_pool(1);
    REQUIRE_OK(filch_group_create(pool, &group));
    take(async(pool, wait_for_work_that_is_not_yet_due, nullptr));
    REQUIRE_EQ(member_runs, 1);
    filch_group_destroy(group);

    pledge source = make_pledge(pool);
    filch_future *waiter = async(pool, wait_for_continuation_of, source.future);
    WAIT_UNTIL(stats_of(pool).workers_blocked == 1);
    keep(source.promise, 1);
    REQUIRE_EQ(take(waiter), 2);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void *time_out_on_own_children(void *counts)
{
    filch_future *child = async(nullptr, tally_run_async, counts);
    REQUIRE_OK(filch_group_submit(group, tally_run, counts));
    REQUIRE_EQ(filch_future_get(child, nullptr, MILLISECOND), -ETIMEDOUT);
    REQUIRE_EQ(filch_group_wait(group, MILLISECOND), -ETIMEDOUT);
    REQUIRE_EQ(((tally *)counts)->runs, 0);
    filch_future_release(child);
    return nullptr;
}

TEST(timed_waits_run_no_task)
{
    tally counts = {};
    pool = fixed_pool(1);
    REQUIRE_OK(filch_group_create(pool, &group));
    take(async(pool, time_out_on_own_children, &counts));
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(counts.runs, 2);
}

static void *unrelated_async(void *unused)
{
    unrelated_task(unused);
    return nullptr;
}

TEST(outside_waits_run_no_task)
{
    pool = POOL(0);
    is_waiting = true;
    REQUIRE_OK(filch_group_create(pool, &group));
    for (int i = 0; i < 200; i++) {
        take(async(pool, unrelated_async, nullptr));
        REQUIRE_OK(filch_group_submit(group, unrelated_task, nullptr));
        REQUIRE_OK(filch_group_wait(group, FILCH_FOREVER));
        run_on_worker(pool, unrelated_task, nullptr);
    }
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(unrelated_runs, 600);
}

static void wait_for_other_pool(void *other)
{
    REQUIRE(!is_waiting);
    is_waiting = true;
    take(async(other, unrelated_async, nullptr));
    is_waiting = false;
}

TEST(tasks_that_wait_for_another_pool_never_nest)
{
    enum { TASKS = SCALED(10000) };
    filch_pool *other = POOL(.parallelism = 2);
    pool = POOL(.parallelism = 2, .max_workers = 8);
    submit_many(pool, wait_for_other_pool, other, TASKS);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_OK(filch_pool_destroy(other));
    REQUIRE_EQ(unrelated_runs, TASKS);
}

static void *wait_for_what_needs_this_task(void *own_future)
{
    filch_future *self = *(filch_future **)own_future;
    filch_future *next = then(filch_future_retain(self), add_one, nullptr);
    filch_future *all;
    REQUIRE_OK(filch_future_all(nullptr, &all, &next, 1));
    REQUIRE_EQ(filch_future_get(self, nullptr, FILCH_FOREVER), -EDEADLK);
    REQUIRE_EQ(filch_future_get(next, nullptr, FILCH_FOREVER), -EDEADLK);
    REQUIRE_EQ(filch_future_get(all, nullptr, FILCH_FOREVER), -EDEADLK);
    filch_future_release(next);
    filch_future_release(all);
    return AS_POINTER(1);
}

TEST(task_cannot_wait_for_a_future_that_needs_it)
{
    pool = POOL(0);
    REQUIRE_OK(filch_pool_pause(pool));
    filch_future *future = async(pool, wait_for_what_needs_this_task, &future);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(take(future), 1);
}

static filch_pool *home, *away;

static void *report_parallelism(void *unused)
{
    (void)unused;
    return AS_POINTER(filch_pool_parallelism(nullptr));
}

static void require_being_at_home(void *unused)
{
    REQUIRE_EQ(AS_INT(report_parallelism(unused)), 1);
}

static void wait_for_work_at_home(void *unused)
{
    filch_future *future;
    void *parallelism;
    REQUIRE_EQ(filch_pool_parallelism(nullptr), 3);
    REQUIRE_OK(filch_async(home, &future, report_parallelism, unused));
    REQUIRE_OK(filch_future_get(future, &parallelism, FILCH_FOREVER));
    REQUIRE_EQ(AS_INT(parallelism), 1);
    filch_future_release(future);
    REQUIRE_OK(filch_group_create(home, &group));
    REQUIRE_OK(filch_group_submit(group, require_being_at_home, unused));
    filch_group_destroy(group);
    REQUIRE_EQ(filch_pool_parallelism(nullptr), 3);
}

static void go_away_and_wait(void *unused)
{
    filch_run(away, wait_for_work_at_home, unused);
}

TEST(awaited_task_runs_in_its_own_pool_though_the_waiter_is_a_guest_elsewhere)
{
    home = POOL(.max_workers = 2);
    away = POOL(.parallelism = 3);
    REQUIRE_OK(filch_pool_resize(home, 0, 1));
    run_on_worker(home, go_away_and_wait, nullptr);
    REQUIRE_OK(filch_pool_destroy(home));
    REQUIRE_OK(filch_pool_destroy(away));
}

static void wait_for_what_needs_the_caller(void *unused)
{
    (void)unused;
    REQUIRE_EQ(filch_group_wait(group, SECOND), -EDEADLK);
    REQUIRE_EQ(filch_pool_wait(home, SECOND), -EDEADLK);
}

static void go_away_and_wait_for_self(void *unused)
{
    filch_run(away, wait_for_what_needs_the_caller, unused);
}

TEST_EACH(fork_join_in_another_pool_cannot_wait_for_the_task_that_called_it, is_fifo, 2)
{
    home = POOL(0);
    away = POOL(.fifo = is_fifo);
    REQUIRE_OK(filch_group_create(home, &group));
    REQUIRE_OK(filch_group_submit(group, go_away_and_wait_for_self, nullptr));
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(home));
    REQUIRE_OK(filch_pool_destroy(away));
}
