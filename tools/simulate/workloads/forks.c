/* Fork-join. */
#include "workload.h"

enum { FIB_35 = 9227465 };

static long fib_result;

FILCH_TASK(long, fib, (int, n))
{
    if (n < 2)
        return n;
    FILCH_FORK(fib, n - 1);
    long b = FILCH_CALL(fib, n - 2);
    return FILCH_JOIN(fib) + b;
}

/* The first n whose Fibonacci number is at least the count of items, and that number. */
static int fib_argument(long *answer)
{
    int n = 1;
    long previous = 0;
    for (*answer = 1; *answer < (long)trial.items; n++) {
        *answer += previous;
        previous = *answer - previous;
    }
    return n;
}

static void run_fib(void)
{
    long answer;
    fib_result = FILCH_RUN(trial.pool, fib, fib_argument(&answer));
}

static bool fib_is_right(void)
{
    long answer;
    fib_argument(&answer);
    return fib_result == answer;
}

/* A node is the item `lo`. One child gets a random share of the other items, which is under an
 * eighth half of the time, and nothing tells beforehand which child that is. */
FILCH_TASK(void, visit, (size_t, lo), (size_t, hi))
{
    if (lo == hi)
        return;
    do_items(nullptr, lo, lo + 1);
    uint64_t random = hash(~lo);
    double fraction = (double)(random >> 32) / 0x1p32;
    size_t few = (size_t)(fraction * fraction / 2 * (double)(hi - lo));
    size_t middle = random & 1 ? lo + 1 + few : hi - few;
    FILCH_FORK(visit, lo + 1, middle);
    FILCH_CALL(visit, middle, hi);
    FILCH_JOIN(visit);
}

static void run_tree(void)
{
    FILCH_RUN(trial.pool, visit, 0, trial.items);
}

FILCH_TASK(void, halve, (size_t, lo), (size_t, hi))
{
    if (hi - lo < 2) {
        do_items(nullptr, lo, hi);
        return;
    }
    FILCH_FORK(halve, lo, lo + (hi - lo) / 2);
    FILCH_CALL(halve, lo + (hi - lo) / 2, hi);
    FILCH_JOIN(halve);
}

static void run_halves(void)
{
    FILCH_RUN(trial.pool, halve, 0, trial.items);
}

const struct workload fork_workloads[] = {
    {"fib", "fib(35), with typed forks", FIB_35, .runs = 8, .run = run_fib,
     .is_right = fib_is_right},
    {"tree", "an unbalanced tree of 500,000 nodes of 500 ns", 500000, 500, .runs = 2,
     .run = run_tree},
    {"forks-parked", "forks of 100 leaves of 10 us per CPU, from parked", 100, 10000,
     .items_are_per_cpu = true, .runs = 4, .gap_ns = 5000000, .run = run_halves},
    {"forks-cold", "the same, in a pool that has no threads yet", 100, 10000,
     .items_are_per_cpu = true, .starts_cold = true, .run = run_halves},
    {}};
