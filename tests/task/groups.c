/* Waiting for groups, reusing them and freeing them. */
#include "support/support.h"

static filch_pool *pool;
static filch_group *group;

enum { TASKS_EACH = SCALED(20000) };

static void add_tasks(void *entries)
{
    for (int i = 0; i < TASKS_EACH; i++)
        REQUIRE_OK(filch_group_submit(group, ledger_mark, (int *)entries + i));
}

static void *add_tasks_from_a_thread(void *entries)
{
    add_tasks(entries);
    return nullptr;
}

TEST(reused_group_waits_for_tasks_submitted_from_anywhere)
{
    pool = POOL(.parallelism = 3);
    REQUIRE_OK(filch_group_create(pool, &group));
    REQUIRE_OK(filch_group_wait(group, 0));
    for (int round = 0; round < 3; round++) {
        int *ledger = ledger_open(3 * TASKS_EACH);
        pthread_t other = spawn_thread(add_tasks_from_a_thread, ledger);
        add_tasks(ledger + TASKS_EACH);
        REQUIRE_OK(filch_group_submit(group, add_tasks, ledger + TASKS_EACH + TASKS_EACH));
        join_thread(other);
        REQUIRE_OK(filch_group_wait(group, FILCH_FOREVER));
        ledger_close(ledger, 3 * TASKS_EACH);
    }
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(group_waits_for_its_own_tasks_only)
{
    gate outsider = GATE_CLOSED;
    gate member = GATE_CLOSED;
    pool = POOL(.parallelism = 2);
    occupy(pool, &outsider, 1);
    REQUIRE_OK(filch_group_create(pool, &group));
    REQUIRE_OK(filch_group_submit(group, gate_pass, &member));
    REQUIRE_EQ(filch_group_wait(group, 0), -ETIMEDOUT);
    REQUIRE_EQ(filch_group_wait(group, MILLISECOND), -ETIMEDOUT);
    gate_open(&member);
    REQUIRE_OK(filch_group_wait(group, FILCH_FOREVER));
    filch_group_destroy(group);
    gate_open(&outsider);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void replace_by_fib(void *number)
{
    long *n = number;
    if (*n < 2)
        return;
    long halves[2] = {*n - 1, *n - 2};
    filch_group *children;
    REQUIRE_OK(filch_group_create(nullptr, &children));
    REQUIRE_OK(filch_group_submit(children, replace_by_fib, &halves[0]));
    REQUIRE_OK(filch_group_submit(children, replace_by_fib, &halves[1]));
    REQUIRE_OK(filch_group_wait(children, FILCH_FOREVER));
    filch_group_destroy(children);
    *n = halves[0] + halves[1];
}

TEST_EACH(nested_waits_finish_on_any_number_of_workers, extra_workers, 4)
{
    long numbers[8];
    pool = fixed_pool(1 + (unsigned)extra_workers);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        numbers[i] = 16;
        REQUIRE_OK(filch_submit(pool, replace_by_fib, &numbers[i]));
    }
    long on_caller = 16;
    filch_run(pool, replace_by_fib, &on_caller);
    REQUIRE_EQ(on_caller, 987);
    REQUIRE_OK(filch_pool_destroy(pool));
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        REQUIRE_EQ(numbers[i], 987);
}

static void free_groups_at_once(void *unused)
{
    (void)unused;
    REPEAT_FOR (SECOND / 5, round) {
        int ledger[3] = {};
        filch_group *brief;
        REQUIRE_OK(filch_group_create_with(pool, &brief,
                                           &(filch_group_options){.limit = (unsigned)round % 3}));
        for (int i = 0; i < 3; i++)
            REQUIRE_OK(filch_group_submit(brief, ledger_mark, &ledger[i]));
        if (round % 4 == 1)
            SPIN_UNTIL(filch_group_wait(brief, 0) == 0);
        else if (round % 4 == 2)
            REQUIRE_OK(filch_group_wait(brief, FILCH_FOREVER));
        filch_group_destroy(brief);
        REQUIRE(ledger[0] == 1 && ledger[1] == 1 && ledger[2] == 1);
    }
}

TEST_EACH(group_may_be_freed_the_instant_its_wait_returns, from_a_task, 2)
{
    pool = POOL(.parallelism = 3);
    if (from_a_task)
        run_on_worker(pool, free_groups_at_once, nullptr);
    else
        free_groups_at_once(nullptr);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void wait_for_own_group(void *unused)
{
    (void)unused;
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), -EDEADLK);
}

static void wait_for_own_group_indirectly(void *unused)
{
    filch_group *inner;
    wait_for_own_group(unused);
    filch_join(wait_for_own_group, unused, wait_for_own_group, unused);
    REQUIRE_OK(filch_group_create(nullptr, &inner));
    REQUIRE_OK(filch_group_submit(inner, wait_for_own_group, unused));
    filch_group_destroy(inner);
}

TEST(task_cannot_wait_for_its_own_group)
{
    pool = fixed_pool(1);
    REQUIRE_OK(filch_group_create(pool, &group));
    REQUIRE_OK(filch_group_submit(group, wait_for_own_group_indirectly, nullptr));
    REQUIRE_OK(filch_group_wait(group, FILCH_FOREVER));
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void destroy_own_group(void *runs)
{
    REQUIRE_OK(filch_group_submit(group, increment, runs));
    filch_group_destroy(group);
    REQUIRE_OK(filch_group_submit(group, increment, runs));
}

TEST(group_destroyed_by_its_own_task_is_freed_by_the_last)
{
    test_heap heap = {};
    atomic_int runs = 0;
    gate closed = GATE_CLOSED;
    pool = POOL(.allocator = heap_allocator(&heap));
    REQUIRE_OK(filch_pool_pause(pool));
    REQUIRE_OK(filch_group_create(pool, &group));
    REQUIRE_OK(filch_group_submit(group, gate_pass, &closed));
    REQUIRE_OK(filch_group_submit(group, destroy_own_group, &runs));
    REQUIRE_OK(filch_pool_resume(pool));
    WAIT_UNTIL(runs == 2);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(heap.live_blocks, 0);
}

TEST(bad_group_calls_are_refused)
{
    filch_group *child = AS_POINTER(1);
    filch_pool *other = POOL(0);
    pool = POOL(0);
    REQUIRE_OK(filch_group_create(pool, &group));
    REQUIRE_EQ(filch_group_create(pool, nullptr), -EINVAL);
    REQUIRE_EQ(filch_group_create_with(other, &child, &(filch_group_options){.parent = group}),
               -EINVAL);
    REQUIRE(child == nullptr);
    REQUIRE_EQ(filch_group_submit(group, nullptr, nullptr), -EINVAL);
    REQUIRE_EQ(filch_group_submit(nullptr, do_nothing, nullptr), -EINVAL);
    REQUIRE_EQ(filch_group_wait(nullptr, 0), -EINVAL);
    REQUIRE_OK(filch_group_wait(group, 0));
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_OK(filch_pool_destroy(other));
}
