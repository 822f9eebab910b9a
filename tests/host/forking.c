/* A forked child inherits no lock that another thread of its parent held. */
#include "support/support.h"

#include <unistd.h>

/* A sanitizer's own locks are not safe against fork() while other threads run. */
#if !UNDER_SANITIZER

static atomic_int stop;

static void *churn_pools(void *unused)
{
    while (!stop) {
        filch_pool *pool = POOL(.min_workers = 2);
        submit_many(pool, do_nothing, unused, 2000);
        REQUIRE_OK(filch_pool_destroy(pool));
    }
    return nullptr;
}

static void end_the_only_thread(void *unused)
{
    alarm(20);
    pthread_exit(unused);
}

static void *use_filch_and_fork(void *unused)
{
    run_on_worker(nullptr, do_nothing, unused);
    REQUIRE_EQ(fib_by_joins(nullptr, 15), 610);
    REPEAT_FOR (SECOND / 2, round)
        require_child_succeeds(end_the_only_thread, unused);
    return nullptr;
}

static void *end_thread(void *unused)
{
    pthread_exit(unused);
}

TEST(childs_thread_may_exit_whatever_the_parents_pools_were_doing)
{
    /* glibc loads its unwinder on first use, which a child of busy threads cannot do safely. */
    join_thread(spawn_thread(end_thread, nullptr));
    pthread_t churners[] = {spawn_thread(churn_pools, nullptr), spawn_thread(churn_pools, nullptr)};
    join_thread(spawn_thread(use_filch_and_fork, nullptr));
    stop = 1;
    for (size_t i = 0; i < COUNT_OF(churners); i++)
        join_thread(churners[i]);
}

static test_heap heap;
static atomic_int requests;

static void *allocate_slowly_at_first(void *context, size_t size, size_t alignment)
{
    if (requests++ == 0)
        sleep_ns(100 * MILLISECOND);
    return heap_allocator(context).allocate(context, size, alignment);
}

static void *make_default_pool(void *unused)
{
    run_on_worker(nullptr, do_nothing, unused);
    return nullptr;
}

static void use_default_pool(void *unused)
{
    alarm(20);
    make_default_pool(unused);
}

TEST(child_may_use_the_default_pool_that_its_parent_was_just_making)
{
    filch_config config = {.allocator = heap_allocator(&heap)};
    config.allocator.allocate = allocate_slowly_at_first;
    REQUIRE_OK(filch_default_pool_configure(&config));
    pthread_t maker = spawn_thread(make_default_pool, nullptr);
    WAIT_UNTIL(requests > 0);
    require_child_succeeds(use_default_pool, nullptr);
    join_thread(maker);
}

#endif
