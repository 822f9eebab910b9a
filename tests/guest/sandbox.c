/* Sandboxes that refuse membarrier or /proc, some only once the pool is running. */
#include "seccomp.h"
#include "support/support.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void submit_burst(void *runs)
{
    submit_many(nullptr, increment, runs, 20000);
}

static void fork_twice_and_meet(void *place)
{
    filch_join(meet, place, meet, place);
}

static void fork_thrice_and_meet(void *place)
{
    filch_join(fork_twice_and_meet, place, meet, place);
}

/* Forks that must be taken, queues that grow and shrink, and blocking that must be noticed. */
static void exercise(filch_pool *pool)
{
    atomic_int runs = 0;
    gate closed = GATE_CLOSED;
    for (int round = 0; round < 5; round++) {
        meeting everyone = {.expected = 3};
        REQUIRE_EQ(fib_by_joins(pool, 20), 6765);
        run_on_worker(pool, fork_thrice_and_meet, &everyone);
        submit_many(pool, increment, &runs, 20000);
        run_on_worker(pool, submit_burst, &runs);
    }
    REQUIRE_EQ(runs, 200000);
    occupy(pool, &closed, 6);
    gate_open(&closed);
    settle(pool);
}

/* Refusing openat takes /proc and the cgroup files away. */
#ifdef PLAIN_POSIX /* it does not know that liburcu uses membarrier */
static const unsigned calls[] = {SYS_openat};
#else
static const unsigned calls[] = {SYS_membarrier, SYS_openat};
#endif

TEST_EACH(pool_works_where_a_call_is_refused, variant, 2 * COUNT_OF(calls))
{
    test_heap heap = {};
    bool midway = variant % 2;
    if (!midway)
        REQUIRE_OK(refuse_system_call(calls[variant / 2]));
    filch_pool *pool = POOL(.parallelism = 3, .allocator = heap_allocator(&heap));
    exercise(pool);
    if (midway) {
        /* liburcu aborts if the refusal begins in the middle of a grace period. */
        await_silence("filch");
        REQUIRE_OK(refuse_system_call(calls[variant / 2]));
        exercise(pool);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(heap.live_blocks, 0);
    _exit(EXIT_SUCCESS); /* the leak checker needs /proc */
}

static atomic_int stage;

static void await_stage(void *wanted)
{
    SPIN_UNTIL(stage >= AS_INT(wanted));
}

static void advance(void *unused)
{
    (void)unused;
    stage++;
}

static void lose_membarrier_then_fall_silent(void *unused)
{
    REQUIRE_OK(refuse_system_call(SYS_membarrier));
    advance(unused);
    sleep_ns(10 * MILLISECOND);
}

static void hold_private_forks(void *levels)
{
    if (AS_INT(levels) == 0)
        lose_membarrier_then_fall_silent(nullptr);
    else
        filch_join(hold_private_forks, AS_POINTER(AS_INT(levels) - 1), advance, nullptr);
}

TEST(forks_that_were_private_when_membarrier_was_lost_run_once)
{
    filch_pool *pool = fixed_pool(2);
    REQUIRE_OK(filch_submit(pool, await_stage, AS_POINTER(1)));
    run_on_worker(pool, hold_private_forks, AS_POINTER(8));
    REQUIRE_EQ(stage, 9);
    REQUIRE_OK(filch_pool_destroy(pool));
}
