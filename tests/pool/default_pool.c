/* Configuring the default pool before its first use. */
#include "support/support.h"

#include <string.h>

#define CONFIGURE(...) filch_default_pool_configure(&(filch_config){__VA_ARGS__})

TEST(default_pool_gets_a_copy_of_the_last_configuration)
{
    static test_heap heap;
    tally counts = {};
    char name[] = "server";
    REQUIRE_OK(CONFIGURE(.parallelism = 7));
    REQUIRE_OK(CONFIGURE(.name = name, .parallelism = 3, .queue_limit = 1,
                         .allocator = heap_allocator(&heap)));
    memset(name, 'x', sizeof name - 1);

    REQUIRE_EQ(filch_pool_parallelism(nullptr), 3);
    REQUIRE_OK(filch_pool_pause(nullptr));
    REQUIRE_OK(SUBMIT_TALLIED(nullptr, &counts, .no_wait = true));
    REQUIRE_EQ(SUBMIT_TALLIED(nullptr, &counts, .no_wait = true), -EAGAIN);
    REQUIRE_OK(filch_pool_resume(nullptr));
    settle(nullptr);
    REQUIRE_GE(heap.live_blocks, 1);
    WAIT_UNTIL(list_threads("server", nullptr) > 0);
}

TEST(configuring_the_default_pool_after_its_first_use_changes_nothing)
{
    REQUIRE_OK(CONFIGURE(.parallelism = 3));
    REQUIRE_EQ(fib_by_joins(nullptr, 10), 55);
    REQUIRE_EQ(CONFIGURE(.parallelism = 5), -EBUSY);
    REQUIRE_EQ(filch_pool_parallelism(nullptr), 3);
}

TEST(bad_configuration_of_the_default_pool_is_refused_at_once)
{
    REQUIRE_OK(CONFIGURE(.parallelism = 3));
    REQUIRE_EQ(CONFIGURE(.min_workers = 3, .max_workers = 2), -EINVAL);
    REQUIRE_EQ(CONFIGURE(.stack_size = 1), -EINVAL);
    REQUIRE_EQ(filch_pool_parallelism(nullptr), 3);
}

static void compute_in_own_pool(void *unused)
{
    (void)unused;
    REQUIRE_EQ(fib_by_joins(nullptr, 10), 55);
}

TEST(default_pools_configuration_is_apart_from_other_pools)
{
    filch_pool *before = POOL(0);
    unsigned usual = filch_pool_parallelism(before);
    run_on_worker(before, compute_in_own_pool, nullptr);
    REQUIRE_OK(CONFIGURE(.parallelism = usual + 1));
    filch_pool *after = make_pool(nullptr);
    REQUIRE_EQ(filch_pool_parallelism(after), usual);
    REQUIRE_EQ(filch_pool_parallelism(nullptr), usual + 1);
    REQUIRE_OK(filch_pool_destroy(before));
    REQUIRE_OK(filch_pool_destroy(after));
}

static meeting racers = {.expected = 2};

static void *use_default_pool(void *unused)
{
    (void)unused;
    meet(&racers);
    return AS_POINTER(filch_pool_parallelism(nullptr));
}

TEST_EACH(configuration_that_races_with_the_first_use_counts_or_is_refused, round, 10)
{
    enum { ODD_PARALLELISM = 1009 };
    pthread_t user = spawn_thread(use_default_pool, nullptr);
    meet(&racers);
    int error = CONFIGURE(.parallelism = ODD_PARALLELISM);
    REQUIRE_EQ(error, AS_INT(join_thread(user)) == ODD_PARALLELISM ? 0 : -EBUSY);
}
