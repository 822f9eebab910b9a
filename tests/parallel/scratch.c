#include "common.h"

typedef struct {
    alignas(256) bool held;
    size_t sum;
} bucket;

typedef struct {
    atomic_int alive;
    int refusal;
} census;

static int init_bucket(void *ctx, void *state)
{
    census *states = ctx;
    REQUIRE((uintptr_t)state % alignof(bucket) == 0 && ((bucket *)state)->sum == 0);
    if (!states->refusal)
        increment(&states->alive);
    return states->refusal;
}

static void fini_bucket(void *ctx, void *state)
{
    REQUIRE(!((bucket *)state)->held);
    atomic_fetch_sub(&((census *)ctx)->alive, 1);
}

static filch_scratch *buckets(filch_pool *pool, census *states)
{
    filch_scratch *scratch;
    REQUIRE_OK(
        filch_scratch_create(pool, &scratch, sizeof(bucket), init_bucket, fini_bucket, states));
    return scratch;
}

static bucket *take(filch_scratch *scratch)
{
    void *state;
    REQUIRE_OK(filch_scratch_acquire(scratch, &state));
    bucket *own = state;
    REQUIRE(!own->held);
    own->held = true;
    return own;
}

static void give_back(filch_scratch *scratch, bucket *own)
{
    own->held = false;
    filch_scratch_release(scratch, own);
}

static void count_indices(void *scratch, size_t lo, size_t hi)
{
    for (size_t i = lo; i < hi; i++) {
        bucket *own = take(scratch);
        own->sum++;
        give_back(scratch, own);
    }
}

static void hold_across_a_loop(void *scratch, size_t lo, size_t hi)
{
    bucket *own = take(scratch);
    for (size_t i = lo; i < hi; i++)
        REQUIRE_OK(filch_for(nullptr, 0, 1000, count_indices, scratch));
    give_back(scratch, own);
}

static void add_bucket(void *total, void *state)
{
    volatile bucket *own = state;
    REQUIRE(!own->held);
    own->held = true;
    *(size_t *)total += own->sum;
    own->held = false;
}

TEST_EACH(a_state_has_one_holder_and_keeps_its_contents, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    census states = {};
    filch_scratch *scratch = buckets(pool, &states);
    REQUIRE_OK(filch_for(pool, 0, SCALED(1000), hold_across_a_loop, scratch));
    size_t total = 0;
    REQUIRE_OK(filch_scratch_visit(scratch, add_bucket, &total));
    REQUIRE_EQ(total, SCALED(1000) * 1000);
    REQUIRE_LE(atomic_load(&states.alive), 4 * (filch_pool_parallelism(pool) + 1));
    filch_pool_destroy(pool);
    filch_scratch_destroy(scratch);
    REQUIRE_EQ(atomic_load(&states.alive), 0);
}

static void *count_outside(void *scratch)
{
    count_indices(scratch, 0, SCALED(200000));
    return nullptr;
}

TEST(outside_threads_lease_states_while_they_are_visited)
{
    census states = {};
    filch_scratch *scratch = buckets(nullptr, &states);
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        threads[i] = spawn_thread(count_outside, scratch);
    for (size_t total = 0; total < COUNT_OF(threads) * SCALED(200000);) {
        total = 0;
        filch_scratch_visit(scratch, add_bucket, &total);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        join_thread(threads[i]);
    filch_scratch_destroy(scratch);
}

TEST(a_thread_gets_its_last_state_and_a_visit_reports_leased_ones)
{
    census states = {};
    filch_scratch *scratch = buckets(nullptr, &states);
    bucket *first = take(scratch), *second = take(scratch);
    first->sum = 1, second->sum = 2;
    give_back(scratch, first);
    size_t total = 0;
    REQUIRE_EQ(filch_scratch_visit(scratch, add_bucket, &total), -EBUSY);
    REQUIRE_EQ(total, 1);
    REQUIRE(take(scratch) == first);
    give_back(scratch, first);
    give_back(scratch, second);
    REQUIRE(take(scratch) == first);
    give_back(scratch, first);
    filch_scratch_destroy(scratch);
}

TEST(scratch_failures_are_reported_and_leak_nothing)
{
    test_heap heap = {};
    filch_pool *pool = POOL(.allocator = heap_allocator(&heap));
    census states = {.refusal = SOME_ERROR};
    filch_scratch *scratch = buckets(pool, &states), *other;
    void *state = &heap;
    REQUIRE_EQ(filch_scratch_acquire(scratch, &state), SOME_ERROR);
    REQUIRE(!state);
    REQUIRE_EQ(filch_scratch_create(pool, &other, 0, nullptr, nullptr, nullptr), -EINVAL);
    REQUIRE_EQ(filch_scratch_create(pool, &other, SIZE_MAX, nullptr, nullptr, nullptr), -EINVAL);
    REQUIRE_EQ(filch_scratch_acquire(nullptr, &state), -EINVAL);
    REQUIRE_EQ(filch_scratch_visit(scratch, nullptr, nullptr), -EINVAL);
    heap_fail_after(&heap, 0);
    REQUIRE_EQ(filch_scratch_acquire(scratch, &state), -ENOMEM);
    REQUIRE_EQ(filch_scratch_create(pool, &other, 1, nullptr, nullptr, nullptr), -ENOMEM);
    REQUIRE(!other);
    filch_scratch_release(scratch, nullptr);
    filch_scratch_destroy(nullptr);
    filch_scratch_destroy(scratch);
    filch_pool_destroy(pool);
    REQUIRE_EQ(atomic_load(&heap.live_blocks), 0);
}
