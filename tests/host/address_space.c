/* A pool leaves the program its memory and address space. Sanitizers cannot live under a cap. */
#include "parallel/every_algorithm.h"

#include <sys/resource.h>
#include <unistd.h>

#if !UNDER_SANITIZER

enum { MEGABYTE = 1 << 20 };

static void meet_in_a_fork_join(filch_pool *pool, int threads)
{
    meeting everyone = {.expected = threads};
    job_complete(
        &(job){.by = BY_JOINS, .pool = pool, .count = threads, .step = meet, .arg = &everyone});
}

static long kilobytes(const char *field)
{
    return strtol(thread_status(getpid(), field), nullptr, 10);
}

/* That is what mlockall() makes resident, and what strict overcommit charges for. */
TEST(small_loop_maps_little_that_is_writable)
{
    long before = kilobytes("VmData:");
    filch_pool *pool = POOL(.parallelism = 2, .max_workers = 2);
    meet_in_a_fork_join(pool, 2);
    REQUIRE_LE(kilobytes("VmData:") - before, 64 * 1024);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void cap(int which, rlim_t bytes)
{
    REQUIRE_OK(setrlimit(which ? RLIMIT_DATA : RLIMIT_AS, &(struct rlimit){bytes, bytes}));
}

static void require_room_for(size_t bytes)
{
    void *volatile block = malloc(bytes);
    REQUIRE(block);
    free(block);
}

TEST_EACH(small_loop_leaves_half_of_a_cap_to_the_program, variant, 4)
{
    int threads = variant & 2 ? 4 : 2;
    cap(variant & 1, (rlim_t)1200 * MEGABYTE);
    filch_pool *pool = POOL(.parallelism = (unsigned)threads);
    meet_in_a_fork_join(pool, threads);
    require_room_for((size_t)600 * MEGABYTE);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void fork_and_block(void *closed)
{
    filch_join(gate_pass, closed, do_nothing, nullptr);
}

/* Each of them has a stack of 16 MB, and glibc may give it a heap of 64. */
TEST_EACH(many_threads_that_fork_leave_room_too, which, 2)
{
    gate closed = GATE_CLOSED;
    cap(which, (rlim_t)2800 * MEGABYTE);
    filch_pool *pool = POOL(.parallelism = 2);
    submit_many(pool, fork_and_block, &closed, 16);
    WAIT_UNTIL(closed.arrived == 16);
    require_room_for((size_t)600 * MEGABYTE);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

FILCH_TASK(int, one)
{
    return 1;
}

FILCH_TASK(int, fork_wide, (int, width))
{
    int total = 0;
    for (int i = 0; i < width; i++)
        FILCH_FORK(one);
    for (int i = 0; i < width; i++)
        total += FILCH_JOIN(one);
    return total;
}

TEST_EACH(fork_stack_still_grows_under_a_cap, which, 2)
{
    cap(which, (rlim_t)1200 * MEGABYTE);
    REQUIRE_EQ(FILCH_RUN(nullptr, fork_wide, 50000), 50000);
}

#endif
