#include "common.h"

typedef struct {
    size_t begin, end, grain;
    unsigned char *visits;
} coverage;

static void visit(void *ctx, size_t lo, size_t hi)
{
    const coverage *loop = ctx;
    REQUIRE(loop->begin <= lo && lo < hi && hi <= loop->end);
    if (loop->grain)
        REQUIRE((lo - loop->begin) % loop->grain == 0 &&
                (hi - lo == loop->grain || (hi - lo < loop->grain && hi == loop->end)));
    for (size_t i = lo; i < hi; i++)
        loop->visits[i - loop->begin]++;
}

static void check_loop(filch_pool *pool, size_t begin, size_t count, size_t grain)
{
    coverage loop = {begin, begin + count, grain, zeroed(count, 1)};
    REQUIRE_OK(
        filch_for_with(pool, begin, loop.end, visit, &loop, &(filch_for_options){.grain = grain}));
    for (size_t i = 0; i < count; i++)
        REQUIRE_EQ(loop.visits[i], 1);
    free(loop.visits);
}

static void never(void *ctx, size_t lo, size_t hi)
{
    (void)ctx, (void)lo, (void)hi;
    test_fail(__FILE__, __LINE__, "the body is not called");
}

TEST_EACH(a_loop_visits_each_index_once, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    uint64_t seed = (uint64_t)kind;
    for (int round = 0; round < SCALED(1500); round++) {
        size_t count = random_size(&seed, 17);
        size_t begin = round % 3 ? random_size(&seed, 30) : SIZE_MAX - count;
        check_loop(pool, begin, count, round % 2 ? 0 : random_size(&seed, 12));
    }
    filch_pool_destroy(pool);
}

static void add_length(void *total, size_t lo, size_t hi)
{
    REQUIRE(lo < hi);
    atomic_fetch_add((atomic_size_t *)total, hi - lo);
}

TEST_EACH(the_widest_range_does_not_overflow, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    const size_t grains[] = {0, SIZE_MAX, SIZE_MAX / 2 + 1, SIZE_MAX / 1000};
    for (size_t i = 0; i < COUNT_OF(grains); i++) {
        atomic_size_t total = 0;
        REQUIRE_OK(filch_for_with(pool, 0, SIZE_MAX, add_length, &total,
                                  &(filch_for_options){.grain = grains[i]}));
        REQUIRE(atomic_load(&total) == SIZE_MAX);
    }
    filch_pool_destroy(pool);
}

TEST(an_empty_loop_succeeds_and_a_bad_one_is_refused)
{
    filch_pool *pool = fixed_pool(1), *other = fixed_pool(1);
    filch_group *foreign = group_of(other);
    REQUIRE_OK(filch_for(pool, 0, 0, never, nullptr));
    REQUIRE_OK((filch_for_with)(pool, SIZE_MAX, SIZE_MAX, never, nullptr, nullptr));
    REQUIRE_EQ(filch_for(pool, 2, 1, never, nullptr), -EINVAL);
    REQUIRE_EQ(filch_for(pool, 0, 1, nullptr, nullptr), -EINVAL);
    REQUIRE_EQ(filch_for_with(pool, 0, 1, never, nullptr, &(filch_for_options){.group = foreign}),
               -EINVAL);
    filch_group_destroy(foreign);
    filch_pool_destroy(other);
    filch_pool_destroy(pool);
}

static void meet_the_other(void *arrived, size_t lo, size_t hi)
{
    REQUIRE_EQ(hi - lo, 1);
    meet(arrived);
}

TEST(two_slow_iterations_run_at_once)
{
    filch_pool *pool = fixed_pool(2);
    for (int round = 0; round < 100; round++) {
        meeting arrived = {.expected = 2};
        REQUIRE_OK(filch_for(pool, 0, 2, meet_the_other, &arrived));
    }
    filch_pool_destroy(pool);
}

typedef struct {
    size_t lo, hi;
    atomic_int inside;
    atomic_bool shared;
} corner;

/* The corner's iterations are slow until two threads have been in it at once. */
static void work_in_corner(void *ctx, size_t lo, size_t hi)
{
    corner *costly = ctx;
    for (size_t i = lo > costly->lo ? lo : costly->lo; i < hi && i < costly->hi; i++) {
        if (atomic_fetch_add(&costly->inside, 1) > 0)
            atomic_store(&costly->shared, true);
        for (int nap = 0; nap < 1000 && !atomic_load(&costly->shared); nap++)
            sleep_ns(MILLISECOND);
        atomic_fetch_sub(&costly->inside, 1);
    }
}

TEST_EACH(a_costly_corner_is_shared, at_end, 2)
{
    filch_pool *pool = fixed_pool(2);
    for (size_t count = 64; count <= 10000000; count *= 9) {
        corner costly = {.lo = at_end ? count - 8 : 0, .hi = at_end ? count : 8};
        REQUIRE_OK(filch_for(pool, 0, count, work_in_corner, &costly));
        REQUIRE(atomic_load(&costly.shared));
    }
    filch_pool_destroy(pool);
}

static void note_thread(void *threads, size_t lo, size_t hi)
{
    static atomic_int arrived;
    int ticket = atomic_fetch_add(&arrived, 1);
    SPIN_UNTIL(atomic_load(&arrived) >= ticket / 2 * 2 + 2);
    REQUIRE_EQ(hi - lo, 1000);
    ((pthread_t *)threads)[lo / 1000] = pthread_self();
}

static void repeat_loop(void *unused)
{
    (void)unused;
    for (int round = 0; round < 100; round++) {
        pthread_t threads[2];
        REQUIRE_OK(filch_for_with(nullptr, 0, 2000, note_thread, threads,
                                  &(filch_for_options){.grain = 1000}));
        REQUIRE(pthread_equal(threads[0], pthread_self()));
        REQUIRE(!pthread_equal(threads[1], pthread_self()));
    }
}

TEST(a_repeated_loop_keeps_its_ranges_on_their_threads)
{
    filch_pool *pool = fixed_pool(2);
    REQUIRE_OK(filch_submit(pool, repeat_loop, nullptr));
    filch_pool_destroy(pool);
}

static void slow_call(void *calls, size_t lo, size_t hi)
{
    (void)lo, (void)hi;
    compute_ns(5 * MICROSECOND);
    increment(calls);
}

TEST(a_body_with_a_high_cost_per_call_gets_long_ranges)
{
    filch_pool *pool = fixed_pool(2);
    atomic_int calls = 0;
    REQUIRE_OK(filch_for(pool, 0, 100000000, slow_call, &calls));
    REQUIRE_LE(atomic_load(&calls), 100000);
    filch_pool_destroy(pool);
}

static void loop_under_lock(void *mutex, size_t lo, size_t hi)
{
    for (size_t i = lo; i < hi; i++) {
        REQUIRE_OK(pthread_mutex_lock(mutex));
        check_loop(nullptr, 0, 20000, 0);
        REQUIRE_OK(pthread_mutex_unlock(mutex));
    }
}

TEST_EACH(an_inner_loop_may_run_under_a_lock, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    pthread_mutex_t mutex;
    checked_mutex_init(&mutex);
    REQUIRE_OK(filch_for(pool, 0, SCALED(300), loop_under_lock, &mutex));
    filch_pool_destroy(pool);
}

static void *short_loops(void *pool)
{
    for (int round = 0; round < SCALED(500); round++)
        check_loop(pool, 0, 10000, 0);
    return nullptr;
}

TEST_EACH(threads_run_short_loops_on_wide_pools, own_pools, 2)
{
    filch_pool *pools[4];
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++) {
        pools[i] = own_pools ? POOL(.parallelism = 16) : nullptr;
        threads[i] = spawn_thread(short_loops, pools[i]);
    }
    for (size_t i = 0; i < 4; i++) {
        join_thread(threads[i]);
        filch_pool_destroy(pools[i]);
    }
}

TEST(a_pool_that_is_shut_down_leaves_the_loop_to_its_caller)
{
    filch_pool *pool = fixed_pool(2);
    REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DRAIN, FILCH_FOREVER));
    check_loop(pool, 5, 100000, 0);
    filch_pool_destroy(pool);
}

static void fail_group(void *group, size_t lo, size_t hi)
{
    (void)lo, (void)hi;
    filch_group_fail(group, SOME_ERROR);
}

/* With a grain of 1 these loops would never end. */
TEST_EACH(a_group_stops_a_loop, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    filch_for_options options = {.grain = 1, .group = group_of(pool)};
    REQUIRE_EQ(filch_for_with(nullptr, 0, SIZE_MAX, fail_group, options.group, &options),
               SOME_ERROR);
    REQUIRE_EQ(filch_for_with(pool, 0, 10, never, nullptr, &options), SOME_ERROR);
    filch_group_destroy(options.group);
    filch_pool_destroy(pool);
}

static void endless_loop(void *group)
{
    filch_for_options options = {.grain = 1, .cancellable = true};
    REQUIRE_EQ(filch_for_with(nullptr, 0, SIZE_MAX, fail_group, group, &options), -ECANCELED);
}

TEST_EACH(a_cancellable_loop_stops_with_its_task, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    filch_group *group = group_of(pool);
    REQUIRE_OK(filch_group_submit(group, endless_loop, group));
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), SOME_ERROR);
    filch_group_destroy(group);
    filch_pool_destroy(pool);
}

static void endless_inner_loop(void *group, size_t lo, size_t hi)
{
    (void)lo, (void)hi;
    endless_loop(group);
    REQUIRE(filch_cancelled());
}

TEST_EACH(a_cancellable_inner_loop_stops_with_the_outer_loops_group, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    filch_for_options options = {.group = group_of(pool)};
    REQUIRE_EQ(filch_for_with(pool, 0, 100, endless_inner_loop, options.group, &options),
               SOME_ERROR);
    filch_group_destroy(options.group);
    filch_pool_destroy(pool);
}

enum { HIDDEN = 33334 };

static void meet_if_hidden(void *place, size_t lo, size_t hi)
{
    (void)hi;
    if (lo == HIDDEN || lo == HIDDEN + 1)
        meet(place);
}

TEST(with_a_grain_slow_neighbours_among_cheap_indices_run_in_parallel)
{
    meeting both = {.expected = 2};
    filch_pool *pool = fixed_pool(2);
    REQUIRE_OK(
        filch_for_with(pool, 0, 100000, meet_if_hidden, &both, &(filch_for_options){.grain = 1}));
    REQUIRE_EQ(both.arrived, 2);
    filch_pool_destroy(pool);
}
