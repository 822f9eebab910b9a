/* A process-wide barrier that takes milliseconds, as under gVisor, counts as absent. */
#include "parallel/every_algorithm.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <sys/syscall.h>

/* MEMBARRIER_CMD_PRIVATE_EXPEDITED, whose header musl lacks. */
enum { BARRIER = 1 << 3 };

static atomic_int slow_barriers;

__attribute__((visibility("default"))) long slow_syscall(long number, ...) __asm__("syscall");

/* It reads six arguments, however many were passed. */
__attribute__((no_sanitize("address"))) long slow_syscall(long number, ...)
{
    long args[6];
    va_list list;
    va_start(list, number);
    for (size_t i = 0; i < COUNT_OF(args); i++)
        args[i] = va_arg(list, long);
    va_end(list);

    if (number == SYS_membarrier && (int)args[0] == BARRIER) {
        increment(&slow_barriers);
        sleep_ns(12 * MILLISECOND);
    }
    long (*real_syscall)(long, ...);
    *(void **)&real_syscall = dlsym(RTLD_NEXT, "syscall");
    return real_syscall(number, args[0], args[1], args[2], args[3], args[4], args[5]);
}

/* Each thread stays in its leaf, so the others must take its forks without its help. */
TEST(forks_are_shared_without_a_barrier_that_is_slow)
{
    filch_pool *pool = fixed_pool(4);
    for (int round = 0; round < 30; round++) {
        meeting everyone = {.expected = 4};
        job_complete(
            &(job){.by = BY_JOINS, .pool = pool, .count = 64, .step = meet, .arg = &everyone});
    }
    REQUIRE_EQ(stats_of(pool).barriers, 0);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(workers_park_and_wake_without_a_barrier_that_is_slow)
{
    filch_pool *pool = fixed_pool(2);
    run_on_worker(pool, do_nothing, nullptr);
    int before = slow_barriers;
    for (int round = 0; round < 100; round++) {
        run_on_worker(pool, do_nothing, nullptr);
        REQUIRE_EQ(fib_by_joins(pool, 10), 55);
        WAIT_UNTIL(stats_of(pool).workers_parked == 2);
    }
    REQUIRE_LE(slow_barriers - before, 10);
    REQUIRE_OK(filch_pool_destroy(pool));
}
