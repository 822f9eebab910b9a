/* Every form of typed task, both when the owner runs the fork and when a thief does. */
#include "shared_tasks.h"
#include "support/support.h"

#include <string.h>

FILCH_DEFINE(int, leaves_from_odd_level, (int, depth))
{
    FILCH_FORK(leaves_from_even_level, depth - 1);
    int right = FILCH_CALL(leaves_from_even_level, depth - 1);
    return FILCH_JOIN(leaves_from_even_level) + right;
}

TEST_EACH(recursion_within_and_across_files_gives_the_serial_answer, i, 4)
{
    filch_pool *pool = POOL(.parallelism = 1U << i, .max_workers = 1U << i);
    for (int round = 0; round < SCALED(30); round++) {
        REQUIRE_EQ(FILCH_RUN(pool, fib, 24), 46368);
        REQUIRE_EQ(FILCH_RUN(pool, leaves_from_even_level, 14), 1 << 14);
        REQUIRE_EQ(fib_by_joins(pool, 22), 17711);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

typedef struct {
    unsigned char bytes[FILCH_TASK_MAX_SIZE];
} largest;

typedef struct {
    int x, y;
} point;

static atomic_int started;

FILCH_TASK(void, nothing_at_all)
{
    started++;
}

FILCH_TASK(void *, same_pointer, (void *, pointer))
{
    started++;
    return pointer;
}

FILCH_TASK(unsigned long long, widest, (const char *, text), (const int, extra))
{
    started++;
    return strlen(text) + (unsigned long long)extra;
}

FILCH_TASK(long double, sum_of_eight, (char, a), (double, b), (short, c), (long double, d),
           (bool, e), (float, f), (point, g), (const int *, h))
{
    started++;
    return a + b + c + d + e + f + g.x + g.y + *h;
}

FILCH_TASK(largest, reversed, (largest, block))
{
    largest result;
    started++;
    for (size_t i = 0; i < sizeof block.bytes; i++)
        result.bytes[i] = block.bytes[sizeof block.bytes - 1 - i];
    return result;
}

FILCH_TASK(point, swapped, (point, at))
{
    started++;
    return (point){at.y, at.x};
}

FILCH_TASK(void, fork_every_form, (bool, await_thief))
{
    int thousand = 1000;
    largest block;
    for (size_t i = 0; i < sizeof block.bytes; i++)
        block.bytes[i] = (unsigned char)i;

    FILCH_FORK(nothing_at_all);
    FILCH_FORK(same_pointer, &block);
    FILCH_FORK(widest, "four", 3);
    FILCH_FORK(sum_of_eight, 1, 2.0, 4, 8.0L, true, 16.0F, (point){32, 64}, &thousand);
    FILCH_FORK(reversed, block);
    FILCH_FORK(swapped, (point){1, 2});
    memset(&block, 0, sizeof block);
    if (await_thief)
        SPIN_UNTIL(started == 6);

    point at = FILCH_JOIN(swapped);
    REQUIRE(at.x == 2 && at.y == 1);
    block = FILCH_JOIN(reversed);
    for (size_t i = 0; i < sizeof block.bytes; i++)
        REQUIRE_EQ(block.bytes[i], sizeof block.bytes - 1 - i);
    REQUIRE_EQ(FILCH_JOIN(sum_of_eight), 1128);
    REQUIRE_EQ(FILCH_JOIN(widest), 7);
    REQUIRE(FILCH_JOIN(same_pointer) == &block);
    FILCH_JOIN(nothing_at_all);
}

TEST_EACH(arguments_and_results_of_every_form_arrive, stolen, 2)
{
    filch_pool *pool = fixed_pool(stolen ? 2 : 1);
    FILCH_RUN(pool, fork_every_form, stolen);
    REQUIRE_EQ(started, 6);
    REQUIRE_EQ(FILCH_RUN(pool, swapped, (point){3, 4}).x, 4);
    FILCH_RUN(pool, nothing_at_all);
    REQUIRE_EQ(started, 8);
    REQUIRE_OK(filch_pool_destroy(pool));
}

FILCH_TASK(int, fork_with_side_effect, (int, n))
{
    FILCH_FORK(fib, n++);
    FILCH_CALL(fib, n++);
    FILCH_JOIN(fib);
    return n;
}

TEST(arguments_are_evaluated_once)
{
    int n = 1;
    REQUIRE_EQ(FILCH_RUN(nullptr, fork_with_side_effect, n++), 3);
    REQUIRE_EQ(n, 2);
}

FILCH_TASK(long, drop_the_middle_fork, (atomic_int *, runs))
{
    FILCH_FORK(fib, 10);
    FILCH_FORK(apply, increment, runs);
    FILCH_DROP(apply);
    return FILCH_JOIN(fib);
}

TEST(dropped_fork_that_nobody_took_never_runs)
{
    atomic_int runs = 0;
    filch_pool *pool = fixed_pool(1);
    REQUIRE_EQ(FILCH_RUN(pool, drop_the_middle_fork, &runs), 55);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(runs, 0);
}

static void mark_slowly(void *entry)
{
    started++;
    sleep_ns(5 * MILLISECOND);
    ledger_mark(entry);
}

FILCH_TASK(int, drop_a_stolen_fork)
{
    int finished = 0;
    FILCH_FORK(apply, mark_slowly, &finished);
    SPIN_UNTIL(started);
    FILCH_DROP(apply);
    return finished;
}

TEST(dropped_fork_that_was_taken_is_waited_for)
{
    filch_pool *pool = fixed_pool(2);
    REQUIRE_EQ(FILCH_RUN(pool, drop_a_stolen_fork), 1);
    REQUIRE_OK(filch_pool_destroy(pool));
}

FILCH_TASK(long, mix_all_ways_to_fork, (filch_pool *, other), (int, depth))
{
    if (depth == 0)
        return FILCH_RUN(other, fib, 7);
    FILCH_FORK(mix_all_ways_to_fork, other, depth - 1);
    long sum = FILCH_RUN(nullptr, mix_all_ways_to_fork, other, depth - 1);
    REQUIRE_EQ(fib_by_joins(nullptr, 8), 21);
    return FILCH_JOIN(mix_all_ways_to_fork) + sum;
}

TEST(runs_and_joins_nest_between_a_fork_and_its_join)
{
    filch_pool *pool = POOL(.parallelism = 3);
    filch_pool *other = POOL(.parallelism = 2);
    REQUIRE_EQ(FILCH_RUN(pool, mix_all_ways_to_fork, other, 10), 13 * 1024);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_OK(filch_pool_destroy(other));
}

FILCH_TASK(double, harmonic_sum, (int, first), (int, end))
{
    if (end - first == 1)
        return 1.0 / first;
    int middle = first + (end - first) / 2;
    FILCH_FORK(harmonic_sum, first, middle);
    double right = FILCH_CALL(harmonic_sum, middle, end);
    return FILCH_JOIN(harmonic_sum) + right;
}

TEST(sum_of_doubles_is_the_same_on_any_number_of_workers)
{
    double sums[8];
    for (unsigned workers = 1; workers <= 8; workers++) {
        filch_pool *pool = fixed_pool(workers);
        sums[workers - 1] = FILCH_RUN(pool, harmonic_sum, 1, 100000);
        REQUIRE(sums[workers - 1] == sums[0] && sums[0] > 12);
        REQUIRE_OK(filch_pool_destroy(pool));
    }
}

static atomic_int inverses_taken;

FILCH_TASK(double, inverse, (int, n))
{
    inverses_taken++;
    return 1.0 / n;
}

/* Any extra bits in the result would be all that is left of the difference. */
FILCH_TASK(double, error_of_inverse, (int, n), (bool, is_stolen))
{
    inverses_taken = 0;
    FILCH_FORK(inverse, n);
    if (is_stolen)
        SPIN_UNTIL(inverses_taken);
    return FILCH_JOIN(inverse) - 0x1.5555555555555p-2;
}

TEST_EACH(result_has_the_same_bits_stolen_or_not, is_stolen, 2)
{
    filch_pool *pool = fixed_pool(1 + (unsigned)is_stolen);
    volatile int three = 3;
    REQUIRE(FILCH_RUN(pool, error_of_inverse, three, is_stolen) == 0);
    REQUIRE_OK(filch_pool_destroy(pool));
}

typedef int triple[3];

FILCH_TASK(int, last_of, (triple, numbers))
{
    return numbers[2];
}

FILCH_TASK(int, forked_last_of, (triple, numbers))
{
    FILCH_FORK(last_of, numbers);
    return FILCH_JOIN(last_of);
}

TEST(array_parameter_is_a_pointer_as_in_any_function)
{
    triple numbers = {1, 2, 3};
    REQUIRE_EQ(FILCH_RUN(nullptr, forked_last_of, numbers), 3);
}
