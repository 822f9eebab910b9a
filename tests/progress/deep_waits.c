/* A waiter that runs what it waits for stops before its stack is in danger. */
#include "task/every_wait.h"

/* ThreadSanitizer keeps a stack of its own, which is shorter. */
#define DEPTH(links) (UNDER_TSAN ? 2000 : SCALED(links))

enum { SMALL_STACK = UNDER_SANITIZER ? 2 << 20 : 256 << 10 };

static int links;
static void *(*link_task)(void *);

static void *follow(void *previous)
{
    return AS_POINTER(take(previous) + 1);
}

static void build_chain_and_get_its_end(void *unused)
{
    filch_future *last = async(nullptr, identity, unused);
    for (int i = 0; i < links; i++)
        last = async(nullptr, link_task, last);
    REQUIRE_EQ(take(last), links);
}

/* With one slot, nobody works through the chain from its other end meanwhile. */
TEST_EACH(million_futures_may_each_get_the_one_before, extra_slots, 2)
{
    filch_pool *pool = POOL(.parallelism = 1 + (unsigned)extra_slots);
    links = DEPTH(1000000);
    link_task = follow;
    run_on_worker(pool, build_chain_and_get_its_end, nullptr);
    REQUIRE_OK(filch_pool_destroy(pool));
}

__attribute__((noinline)) static void use_a_large_buffer(void)
{
    volatile char buffer[256 << 10];
    for (size_t at = sizeof buffer; at > 0; at -= 4096)
        buffer[at - 1] = 1;
}

static void *follow_with_a_large_buffer(void *previous)
{
    volatile char kept[4096];
    kept[0] = 1;
    use_a_large_buffer();
    return AS_POINTER(take(previous) + kept[0]);
}

TEST(task_that_its_waiter_runs_has_room_for_its_own_frames)
{
    filch_pool *pool = POOL(.parallelism = 1);
    links = DEPTH(10000);
    link_task = follow_with_a_large_buffer;
    run_on_worker(pool, build_chain_and_get_its_end, nullptr);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void *outgrow_a_small_stack(void *previous)
{
    volatile char buffer[2 * SMALL_STACK];
    for (size_t at = sizeof buffer; at > 0; at -= 4096)
        buffer[at - 1] = 1;
    return follow(previous);
}

static void *run_chain_as_a_caller(void *pool)
{
    filch_run(pool, build_chain_and_get_its_end, nullptr);
    return nullptr;
}

TEST_EACH(caller_with_a_small_stack_may_get_a_long_chain_or_a_large_task, is_large, 2)
{
    filch_pool *pool = POOL(.parallelism = 1);
    pthread_attr_t attributes;
    pthread_t caller;
    links = is_large ? 1 : DEPTH(100000);
    link_task = is_large ? outgrow_a_small_stack : follow;
    REQUIRE_OK(pthread_attr_init(&attributes));
    REQUIRE_OK(pthread_attr_setstacksize(&attributes, SMALL_STACK));
    REQUIRE_OK(pthread_create(&caller, &attributes, run_chain_as_a_caller, pool));
    join_thread(caller);
    pthread_attr_destroy(&attributes);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static wait_kind kind;

static void await_a_deeper_child(void *unused)
{
    if (--links > 0)
        start_and_await(kind, nullptr, await_a_deeper_child, unused, FILCH_FOREVER);
}

TEST_EACH(waits_for_children_may_nest_deeper_than_a_stack, variant, FOR_ALL_OF + 1)
{
    filch_pool *pool = POOL(.parallelism = 1, .stack_size = SMALL_STACK);
    kind = (wait_kind)variant;
    links = DEPTH(5000);
    run_on_worker(pool, await_a_deeper_child, nullptr);
    REQUIRE_EQ(links, 0);
    REQUIRE_OK(filch_pool_destroy(pool));
}
