/* Forks and algorithms run in their caller's floating-point mode, and tasks in their pool's. */
#include "parallel/every_algorithm.h"
#include "task/every_wait.h"

#include <fenv.h>
#include <float.h>

#ifdef __SSE2_MATH__
#include <xmmintrin.h>
#endif

typedef struct {
    int rounding;
    bool flushes_to_zero;
} mode;

static const mode usual = {FE_TONEAREST, false};
static const mode unusual[] = {
    {FE_UPWARD, false},
    {FE_TOWARDZERO, false},
#ifdef __SSE2_MATH__
    {FE_TONEAREST, true},
#endif
};

static void set_mode(void *wanted)
{
    const mode *next = wanted;
    REQUIRE_OK(fesetround(next->rounding));
#ifdef __SSE2_MATH__
    _MM_SET_FLUSH_ZERO_MODE(next->flushes_to_zero ? _MM_FLUSH_ZERO_ON : _MM_FLUSH_ZERO_OFF);
#endif
}

/* On x86, fegetround() reads one unit and arithmetic uses another: so this asks both. */
static void require_mode(void *expected)
{
    static const volatile double smallest = DBL_MIN, one = 1;
    const mode *now = expected;
    volatile double half = smallest / 2, sum = one + smallest, difference = one - smallest;
    REQUIRE_EQ(fegetround(), now->rounding);
    REQUIRE_EQ(sum > one, now->rounding == FE_UPWARD);
    REQUIRE_EQ(difference < one, now->rounding == FE_TOWARDZERO);
    REQUIRE_EQ(half == 0, now->flushes_to_zero);
}

#define MODE(which) ((void *)&(which))

static filch_pool *pool;
static thread_local bool is_caller;
static atomic_int steps_elsewhere;

static void require_mode_and_linger(void *expected)
{
    require_mode(expected);
    if (!is_caller)
        steps_elsewhere++;
    if (!steps_elsewhere)
        sleep_ns(100 * MICROSECOND);
}

static void run_in_every_mode(void *by)
{
    job work = {
        .by = (algorithm)AS_INT(by), .pool = pool, .count = 200, .step = require_mode_and_linger};
    is_caller = true;
    for (size_t i = 0; i <= COUNT_OF(unusual); i++) {
        work.arg = i < COUNT_OF(unusual) ? MODE(unusual[i]) : MODE(usual);
        set_mode(work.arg);
        steps_elsewhere = 0;
        WAIT_UNTIL((job_complete(&work), steps_elsewhere > 0));
        require_mode(work.arg);
    }
}

TEST_EACH(algorithm_runs_in_its_callers_mode_on_every_thread, variant, 3 * ALGORITHMS)
{
    pool = POOL(.parallelism = 2, .min_workers = 2, .fifo = variant % 3 == 2);
    if (variant % 3 == 1)
        run_on_worker(pool, run_in_every_mode, AS_POINTER(variant / 3));
    else
        run_in_every_mode(AS_POINTER(variant / 3));
    REQUIRE_OK(filch_pool_destroy(pool));
}

static meeting both;

static void meet_in_mode(void *expected)
{
    meet(&both);
    require_mode(expected);
}

static void change_mode_between_joins(void *unused)
{
    (void)unused;
    for (size_t i = 0; i < COUNT_OF(unusual); i++) {
        both.expected += 2;
        set_mode(MODE(unusual[i]));
        filch_join(meet_in_mode, MODE(unusual[i]), meet_in_mode, MODE(unusual[i]));
    }
}

TEST(stolen_fork_runs_in_the_mode_that_its_task_has_set)
{
    pool = fixed_pool(2);
    run_on_worker(pool, change_mode_between_joins, nullptr);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void add_reciprocals(void *unused, void *sum, size_t lo, size_t hi)
{
    (void)unused;
    for (size_t i = lo; i < hi; i++)
        *(double *)sum += 1 / (double)(i + 1);
}

static void add_sums(void *unused, void *left, const void *right)
{
    (void)unused;
    *(double *)left += *(const double *)right;
}

static double harmonic_sum(filch_pool *in)
{
    double sum = 0;
    REQUIRE_OK(
        filch_reduce(in, 0, SCALED(1000000), &sum, sizeof sum, add_reciprocals, add_sums, nullptr));
    return sum;
}

TEST(reduce_gives_the_same_bits_on_any_number_of_workers_in_any_mode)
{
    filch_pool *one = fixed_pool(1), *four = fixed_pool(4);
    double nearest = harmonic_sum(one);
    set_mode(MODE(unusual[0]));
    double upward = harmonic_sum(one);
    REQUIRE(upward > nearest);
    for (int run = 0; run < 20; run++)
        REQUIRE(harmonic_sum(four) == upward);
    REQUIRE_OK(filch_pool_destroy(one));
    REQUIRE_OK(filch_pool_destroy(four));
}

static void require_usual_mode_and_leave(void *another)
{
    require_mode(MODE(usual));
    set_mode(another);
}

static void submit_in_every_way(void *own_mode)
{
    set_mode(own_mode);
    for (wait_kind kind = 0; kind < WAITS; kind++) {
        start_and_await(kind, nullptr, require_usual_mode_and_leave, MODE(unusual[1]),
                        FILCH_FOREVER);
        require_mode(own_mode);
    }
    submit_many(nullptr, require_usual_mode_and_leave, own_mode, 1000);
}

/* The default pool is first used in the odd mode, and a task's waits run its children. */
TEST_EACH(task_of_the_default_pool_starts_in_the_default_mode, i, COUNT_OF(unusual))
{
    submit_in_every_way(MODE(unusual[i]));
    run_on_worker(nullptr, submit_in_every_way, MODE(unusual[i]));
}

TEST_EACH(task_of_a_programs_own_pool_starts_in_the_mode_of_its_creator, i, COUNT_OF(unusual))
{
    set_mode(MODE(unusual[i]));
    pool = POOL(.parallelism = 2);
    set_mode(MODE(usual));
    for (int round = 0; round < 100; round++) {
        REQUIRE_OK(filch_submit(pool, set_mode, MODE(usual)));
        REQUIRE_OK(filch_submit(pool, require_mode, MODE(unusual[i])));
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}
