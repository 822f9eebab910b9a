#include "common.h"

enum { MAX_STAGES = 6 };

typedef struct {
    size_t stages_passed;
    bool gone; /* it passed them all, or was dropped */
} parcel;

typedef struct line line;

typedef struct {
    line *whole;
    size_t index;
    size_t taken; /* by a serial stage */
} station;

struct line {
    filch_stage stages[MAX_STAGES];
    station stations[MAX_STAGES];
    size_t stage_count, item_count;
    filch_pipeline_options options;
    parcel *parcels;
    size_t made, last_dropped;
    size_t failing_stage, failing_item;
};

/* Items are their own numbers, so the first is NULL. */
static int work(void *ctx, void **item)
{
    station *at = ctx;
    line *whole = at->whole;
    if (at->index == 0 && whole->made == whole->item_count)
        return FILCH_PIPELINE_END;
    size_t number = at->index == 0 ? whole->made : (uintptr_t)*item - at->index + 1;
    if (!whole->stages[at->index].parallel)
        REQUIRE_EQ(number, at->taken++);
    if (at->index == whole->failing_stage && number == whole->failing_item) {
        if (!whole->options.group)
            return SOME_ERROR;
        filch_group_fail(whole->options.group, SOME_ERROR);
    }
    if (at->index == 0 && whole->made++ >= whole->options.limit)
        REQUIRE(whole->parcels[number - whole->options.limit].gone);
    if (scramble(number * MAX_STAGES + at->index) % 64 == 0)
        compute_ns(20 * MICROSECOND);
    REQUIRE_EQ(whole->parcels[number].stages_passed++, at->index);
    whole->parcels[number].gone = at->index + 1 == whole->stage_count;
    *item = (void *)(number + at->index);
    return 0;
}

static void drop(void *ctx, void *item)
{
    const station *at = ctx;
    size_t number = (uintptr_t)item - at->index + 1;
    parcel *left = &at->whole->parcels[number];
    REQUIRE(at->index > 0 && left->stages_passed == at->index && !left->gone);
    REQUIRE_GE(number, at->whole->last_dropped);
    at->whole->last_dropped = number;
    left->gone = true;
}

static void check_pipeline(filch_pool *pool, uint64_t *seed, bool fails, filch_group *group)
{
    line whole = {.stage_count = 1 + random_below(seed, MAX_STAGES), .failing_item = SIZE_MAX};
    whole.item_count = fails + random_size(seed, 10);
    whole.options = (filch_pipeline_options){.limit = 1 + random_size(seed, 6), .group = group};
    whole.parcels = zeroed(whole.item_count, sizeof(parcel));
    for (size_t i = 0; i < whole.stage_count; i++) {
        whole.stations[i] = (station){&whole, i, 0};
        whole.stages[i] =
            (filch_stage){work, &whole.stations[i], i > 0 && random_below(seed, 2), drop};
    }
    if (fails) {
        whole.failing_stage = random_below(seed, whole.stage_count);
        whole.failing_item = random_below(seed, whole.item_count);
    }
    REQUIRE_EQ((filch_pipeline)(pool, whole.stages, whole.stage_count, &whole.options),
               fails ? SOME_ERROR : 0);
    REQUIRE(fails ? whole.made <= whole.failing_item + whole.options.limit
                  : whole.made == whole.item_count);
    for (size_t i = 0; i < whole.made; i++)
        REQUIRE(whole.parcels[i].gone &&
                (fails || whole.parcels[i].stages_passed == whole.stage_count));
    free(whole.parcels);
}

TEST_EACH(items_keep_their_order_and_their_bound, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    uint64_t seed = (uint64_t)kind;
    for (int round = 0; round < SCALED(300); round++)
        check_pipeline(pool, &seed, false, nullptr);
    filch_pool_destroy(pool);
}

TEST_EACH(a_failing_stage_or_group_drops_each_item_in_flight_once, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    uint64_t seed = (uint64_t)kind;
    for (int round = 0; round < SCALED(400); round++) {
        filch_group *group = round % 2 ? group_of(pool) : nullptr;
        check_pipeline(pool, &seed, true, group);
        filch_group_destroy(group);
    }
    filch_pool_destroy(pool);
}

static int count_down(void *left, void **item)
{
    *item = AS_POINTER(*(int *)left);
    return (*(int *)left)-- > 0 ? 0 : FILCH_PIPELINE_END;
}

static int run_inner_pipeline(void *ctx, void **item)
{
    (void)ctx;
    uint64_t seed = (uintptr_t)*item;
    check_pipeline(nullptr, &seed, seed % 2, nullptr);
    return 0;
}

TEST_EACH(pipelines_nest, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    int left = 20;
    filch_stage stages[] = {{.fn = count_down, .ctx = &left},
                            {.fn = run_inner_pipeline, .parallel = true}};
    REQUIRE_OK(filch_pipeline(pool, stages, 2, nullptr));
    REQUIRE_EQ(left, -1);
    filch_pool_destroy(pool);
}

static int take_a_moment(void *ctx, void **item)
{
    (void)ctx;
    compute_ns(MICROSECOND + (int64_t)(scramble((uintptr_t)*item) % 1000));
    return 0;
}

static int expect_next(void *expected, void **item)
{
    REQUIRE_EQ(AS_INT(*item), (*(int *)expected)--);
    return 0;
}

/* Items that are just too slow to stay on one thread reach the gates at nearly the same time. */
TEST(no_item_is_lost_when_threads_race_at_a_gate)
{
    filch_pool *pool = fixed_pool(2);
    int left = SCALED(100000), expected = left;
    filch_stage stages[] = {{.fn = count_down, .ctx = &left},
                            {.fn = take_a_moment, .parallel = true},
                            {.fn = expect_next, .ctx = &expected}};
    REQUIRE_OK(filch_pipeline(pool, stages, 3, &(filch_pipeline_options){.limit = 3}));
    REQUIRE_EQ(expected, 0);
    filch_pool_destroy(pool);
}

/* The last three items turn slow after many that were not. */
static int meet_at_the_end(void *arrived, void **item)
{
    if (AS_INT(*item) <= 3)
        meet(arrived);
    return 0;
}

TEST_EACH(a_parallel_stage_takes_items_at_once, after_quick_ones, 2)
{
    filch_pool *pool = fixed_pool(3);
    for (int round = 0; round < 10; round++) {
        int left = after_quick_ones ? SCALED(20000) : 3;
        meeting arrived = {.expected = 3};
        filch_stage stages[] = {{.fn = count_down, .ctx = &left},
                                {.fn = meet_at_the_end, .ctx = &arrived, .parallel = true}};
        REQUIRE_OK(filch_pipeline(pool, stages, 2, nullptr));
    }
    filch_pool_destroy(pool);
}

/* Like a peer on a socket, which sends the next request only after the answer to the last. */
static int await_answer(void *answers, void **item)
{
    static int requests;
    (void)item;
    SPIN_UNTIL(atomic_load((atomic_int *)answers) == requests);
    return ++requests > SCALED(2000) ? FILCH_PIPELINE_END : 0;
}

static int answer(void *answers, void **item)
{
    (void)item;
    increment(answers);
    return 0;
}

TEST(an_item_is_not_held_back_while_the_first_stage_waits)
{
    filch_pool *pool = fixed_pool(2);
    atomic_int answers = 0;
    filch_stage stages[] = {{.fn = await_answer, .ctx = &answers}, {.fn = answer, .ctx = &answers}};
    REQUIRE_OK(filch_pipeline(pool, stages, 2, nullptr));
    filch_pool_destroy(pool);
}

static int endless(void *made, void **item)
{
    (void)item;
    increment(made);
    return 0;
}

static void run_endless_pipeline(void *made)
{
    atomic_int answers = 0;
    filch_stage stages[] = {{.fn = endless, .ctx = made},
                            {.fn = answer, .ctx = &answers, .parallel = true}};
    REQUIRE_EQ(filch_pipeline(nullptr, stages, 2, nullptr), -ECANCELED);
}

TEST_EACH(a_discarding_pool_cancels_a_pipeline, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    atomic_int made = 0;
    REQUIRE_OK(filch_submit(pool, run_endless_pipeline, &made));
    WAIT_UNTIL(atomic_load(&made) > 100);
    REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DISCARD, FILCH_FOREVER));
    filch_pool_destroy(pool);
}

TEST(bad_pipelines_run_no_stage)
{
    test_heap heap = {};
    filch_pool *pool = POOL(.allocator = heap_allocator(&heap));
    int left = 5;
    filch_stage stages[] = {{.fn = count_down, .ctx = &left},
                            {.fn = nullptr},
                            {.fn = count_down, .ctx = &left, .parallel = true}};
    filch_pipeline_options too_many = {.limit = FILCH_PIPELINE_MAX_LIMIT + 1};
    REQUIRE_EQ(filch_pipeline(pool, nullptr, 1, nullptr), -EINVAL);
    REQUIRE_EQ(filch_pipeline(pool, stages, 0, nullptr), -EINVAL);
    REQUIRE_EQ(filch_pipeline(pool, stages, SIZE_MAX, nullptr), -EINVAL);
    REQUIRE_EQ(filch_pipeline(pool, stages, 2, nullptr), -EINVAL);
    REQUIRE_EQ(filch_pipeline(pool, stages + 2, 1, nullptr), -EINVAL);
    REQUIRE_EQ(filch_pipeline(pool, stages, 1, &too_many), -EINVAL);
    heap_fail_after(&heap, 0);
    REQUIRE_EQ(filch_pipeline(pool, stages, 1, nullptr), -ENOMEM);
    heap_recover(&heap);
    REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DRAIN, FILCH_FOREVER));
    REQUIRE_EQ(filch_pipeline(pool, stages, 1, nullptr), -ESHUTDOWN);
    REQUIRE_EQ(left, 5);
    filch_pool_destroy(pool);
    REQUIRE_EQ(atomic_load(&heap.live_blocks), 0);
}
