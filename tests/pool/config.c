/* Creating pools: defaults, bad configurations and the default pool. */
#include "support/support.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TEST(null_and_zeroed_configs_mean_the_defaults)
{
    filch_pool *from_null = make_pool(nullptr);
    filch_pool *from_zeros = POOL(0);
    REQUIRE_EQ(filch_pool_parallelism(from_null), filch_pool_parallelism(from_zeros));
    REQUIRE_GE(filch_pool_parallelism(from_null), 1);
    REQUIRE_LE(filch_pool_parallelism(from_null), usable_cpus());
    REQUIRE_EQ(stats_of(from_null).workers_alive, 0);
    REQUIRE_OK(filch_pool_destroy(from_null));
    REQUIRE_OK(filch_pool_destroy(from_zeros));
}

static void *allocate_nothing(void *context, size_t size, size_t alignment)
{
    (void)context, (void)size, (void)alignment;
    return nullptr;
}

static void release_nothing(void *context, void *block, size_t size)
{
    (void)context, (void)block, (void)size;
}

static const filch_config bad_configs[] = {
    {.min_workers = 3, .max_workers = 2},
    {.min_workers = FILCH_MAX_WORKERS + 1},
    {.max_workers = FILCH_MAX_WORKERS + 1},
    {.parallelism = FILCH_MAX_WORKERS + 1},
    {.min_workers = UINT_MAX, .max_workers = UINT_MAX},
    {.stack_size = 1},
    {.stack_size = 65535},
    {.stack_size = SIZE_MAX},
    {.allocator = {.allocate = allocate_nothing}},
    {.allocator = {.release = release_nothing}},
};

TEST_EACH(bad_config_is_refused_and_leaves_nothing, i, COUNT_OF(bad_configs))
{
    int threads = thread_count();
    filch_pool *pool = AS_POINTER(1);
    REQUIRE_EQ(filch_pool_create(&pool, &bad_configs[i]), -EINVAL);
    REQUIRE(pool == nullptr);
    REQUIRE_EQ(thread_count(), threads);
}

TEST(creating_into_null_is_refused)
{
    REQUIRE_EQ(filch_pool_create(nullptr, nullptr), -EINVAL);
}

static const filch_config extreme_configs[] = {
    {.max_workers = FILCH_MAX_WORKERS},
    {.parallelism = FILCH_MAX_WORKERS},
    {.stack_size = UNDER_TSAN ? 2000001 : 65536}, /* TSan keeps its own data on the stack */
    {.stack_size = 3000001},
    {.idle_timeout_ms = UINT_MAX},
    {.queue_limit = SIZE_MAX},
    {.spin_ns = -1},
    {.spin_ns = INT64_MIN},
    {.name = ""},
    {.name = "a name) with (spaces, %s and %n, far too long for a thread"},
};

TEST_EACH(config_at_the_limits_works, i, COUNT_OF(extreme_configs))
{
    atomic_int runs = 0;
    filch_pool *pool = make_pool(&extreme_configs[i]);
    submit_many(pool, increment, &runs, 10);
    REQUIRE_EQ(fib_by_joins(pool, 10), 55);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(runs, 10);
}

static unsigned parallelism_of(filch_pool *pool)
{
    unsigned parallelism = filch_pool_parallelism(pool);
    REQUIRE_OK(filch_pool_destroy(pool));
    return parallelism;
}

TEST(default_parallelism_follows_the_affinity_mask)
{
    confine_to_cpus(1);
    REQUIRE_EQ(parallelism_of(POOL(0)), 1);
}

TEST(parallelism_is_clamped_to_the_worker_bounds)
{
    REQUIRE_EQ(parallelism_of(POOL(.parallelism = 3, .max_workers = 2)), 2);
    REQUIRE_EQ(parallelism_of(POOL(.max_workers = 1)), 1);
    setenv("FILCH_WORKERS", "1", 1);
    REQUIRE_EQ(parallelism_of(POOL(.min_workers = 5)), 5);
}

TEST(environment_sets_the_default_parallelism)
{
    setenv("FILCH_WORKERS", "70", 1);
    REQUIRE_EQ(parallelism_of(POOL(0)), 70);
    REQUIRE_EQ(parallelism_of(POOL(.max_workers = 4)), 4);
    REQUIRE_EQ(parallelism_of(POOL(.parallelism = 3)), 3);
    REQUIRE_EQ(filch_pool_parallelism(nullptr), 70);
}

TEST(space_around_the_environments_number_is_ignored)
{
    setenv("FILCH_WORKERS", " 7\r\n", 1);
    REQUIRE_EQ(parallelism_of(POOL(0)), 7);
}

static const char *const bad_counts[] = {
    "0", "-1", "many", "4x", "2.5", "3 4", "8193", "4294967298", "18446744073709551618",
};

TEST_EACH(bad_worker_count_in_the_environment_is_an_error_where_needed, i, COUNT_OF(bad_counts))
{
    filch_pool *pool;
    setenv("FILCH_WORKERS", bad_counts[i], 1);
    REQUIRE_EQ(filch_pool_create(&pool, nullptr), -EINVAL);
    REQUIRE_EQ(filch_submit(nullptr, do_nothing, nullptr), -EINVAL);
    REQUIRE_EQ(filch_pool_parallelism(nullptr), 1);
    REQUIRE_EQ(fib_by_joins(nullptr, 10), 55);
    REQUIRE_EQ(parallelism_of(POOL(.parallelism = 2)), 2);

    unsetenv("FILCH_WORKERS");
    run_on_worker(nullptr, do_nothing, nullptr);
}

static meeting first_users = {.expected = 4};

static void *use_default_pool(void *runs)
{
    meet(&first_users);
    submit_many(nullptr, increment, runs, 100);
    return nullptr;
}

TEST(racing_first_users_share_one_default_pool)
{
    atomic_int runs = 0;
    pthread_t users[4];
    for (int i = 0; i < 4; i++)
        users[i] = spawn_thread(use_default_pool, &runs);
    for (int i = 0; i < 4; i++)
        join_thread(users[i]);
    settle(nullptr);
    REQUIRE_EQ(runs, 400);
    REQUIRE_EQ(stats_of(nullptr).tasks_run, 400);
}

static void submit_to_null_pool(void *runs)
{
    REQUIRE_EQ(filch_pool_parallelism(nullptr), 5);
    REQUIRE_OK(filch_submit(nullptr, increment, runs));
}

TEST(null_pool_in_a_task_means_the_tasks_pool)
{
    atomic_int runs = 0;
    filch_pool *pool = POOL(.parallelism = 5);
    run_on_worker(pool, submit_to_null_pool, &runs);
    REQUIRE_EQ(runs, 1);
    REQUIRE_EQ(stats_of(pool).tasks_run, 2);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(destroying_or_releasing_null_does_nothing)
{
    run_on_worker(nullptr, do_nothing, nullptr);
    REQUIRE_OK(filch_pool_destroy(nullptr));
    filch_group_destroy(nullptr);
    filch_future_release(nullptr);
    filch_promise_release(nullptr);
    filch_timer_release(nullptr);
    run_on_worker(nullptr, do_nothing, nullptr);
    REQUIRE_EQ(stats_of(nullptr).tasks_run, 2);
}

TEST(each_error_has_its_own_text)
{
    const int errors[] = {0,          -EINVAL,  -ENOMEM, -EAGAIN,   -ETIMEDOUT, -ECANCELED,
                          -ESHUTDOWN, -EDEADLK, -EBUSY,  -EALREADY, INT_MIN,    -FILCH_EEXPIRED};
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        REQUIRE_GE(strlen(filch_strerror(errors[i])), 2);
        for (size_t j = 0; j < i; j++)
            ck_assert_str_ne(filch_strerror(errors[i]), filch_strerror(errors[j]));
    }
}

TEST(error_that_a_task_passed_on_has_its_usual_text)
{
    const int errors[] = {-ENOENT, -EIO, -EPIPE, -EACCES, -ENOSPC, -ERANGE};
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        char usual[128];
        snprintf(usual, sizeof usual, "%s", strerror(-errors[i]));
        ck_assert_str_eq(filch_strerror(errors[i]), usual);
    }
}

TEST(library_and_headers_agree_on_the_version)
{
    char expected[32];
    snprintf(expected, sizeof expected, "%d.%d.%d", FILCH_VERSION_MAJOR, FILCH_VERSION_MINOR,
             FILCH_VERSION_PATCH);
    ck_assert_str_eq(filch_version(), expected);
}
