/* Reduce and scan. */
#include "common.h"

/* x -> scale * x + shift. Composing these is associative and does not commute. */
typedef struct {
    uint64_t scale, shift;
} affine;

static affine then(affine first, affine second)
{
    return (affine){first.scale * second.scale, first.shift * second.scale + second.shift};
}

static affine element(size_t index)
{
    return (affine){scramble(index) | 1, index};
}

typedef struct {
    size_t begin;
    affine *items;
} sequence;

static void compose_range(void *ctx, void *value, size_t lo, size_t hi)
{
    const sequence *all = ctx;
    REQUIRE(lo < hi);
    for (size_t i = lo; i < hi; i++)
        *(affine *)value = then(*(affine *)value, all->items[i - all->begin]);
}

static void compose(void *ctx, void *left, const void *right)
{
    (void)ctx;
    *(affine *)left = then(*(affine *)left, *(const affine *)right);
}

static void compose_in_place(void *ctx, void *value, size_t lo, size_t hi)
{
    const sequence *all = ctx;
    for (size_t i = lo; i < hi; i++)
        all->items[i - all->begin] = *(affine *)value =
            then(*(affine *)value, all->items[i - all->begin]);
}

static void check_folds(filch_pool *pool, size_t begin, size_t count, filch_reduce_options options)
{
    sequence all = {begin, zeroed(count, sizeof(affine))};
    for (size_t i = 0; i < count; i++)
        all.items[i] = element(i);
    affine reduced = {1, 0}, scanned = {1, 0}, expected = {1, 0};
    REQUIRE_OK((filch_reduce_with)(pool, begin, begin + count, &reduced, sizeof reduced,
                                   compose_range, compose, &all, &options));
    REQUIRE_OK((filch_scan_with)(pool, begin, begin + count, &scanned, sizeof scanned,
                                 compose_range, compose, compose_in_place, &all, &options));
    for (size_t i = 0; i < count; i++) {
        expected = then(expected, element(i));
        REQUIRE(all.items[i].scale == expected.scale && all.items[i].shift == expected.shift);
    }
    REQUIRE(memcmp(&reduced, &expected, sizeof expected) == 0);
    REQUIRE(memcmp(&scanned, &expected, sizeof expected) == 0);
    free(all.items);
}

TEST_EACH(folds_match_serial_code_for_an_operation_that_does_not_commute, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    uint64_t seed = (uint64_t)kind;
    for (int round = 0; round < SCALED(400); round++) {
        size_t count = round < 2 ? 300000 : random_size(&seed, 16);
        filch_reduce_options options = {.adaptive = round % 2,
                                        .grain = round % 5 == 4 ? random_size(&seed, 10) : 0};
        check_folds(pool, round % 3 ? 11 : SIZE_MAX - count, count, options);
    }
    filch_pool_destroy(pool);
}

static void fold_inside(void *ctx, size_t lo, size_t hi)
{
    (void)ctx;
    for (size_t i = lo; i < hi; i++)
        check_folds(nullptr, 0, 3000, (filch_reduce_options){.adaptive = i % 2});
}

TEST(folds_nest_in_a_loop)
{
    REQUIRE_OK(filch_for(nullptr, 0, 50, fold_inside, nullptr));
}

static void add_terms(void *sums, void *value, size_t lo, size_t hi)
{
    (void)sums;
    for (size_t i = lo; i < hi; i++)
        *(double *)value += (double)(int64_t)scramble(i) / (double)(i + 1);
}

static void add_and_write(void *sums, void *value, size_t lo, size_t hi)
{
    for (size_t i = lo; i < hi; i++) {
        add_terms(nullptr, value, i, i + 1);
        ((double *)sums)[i] = *(double *)value;
    }
}

static void add(void *ctx, void *left, const void *right)
{
    (void)ctx;
    *(double *)left += *(const double *)right;
}

TEST(floating_point_results_are_the_same_bits_on_any_pool)
{
    enum { COUNT = 400009 };
    double first_total = 0, *first_sums = zeroed(COUNT, sizeof(double));
    double *sums = zeroed(COUNT, sizeof(double));
    for (int round = 0; round < 2 * POOL_KINDS; round++) {
        filch_pool *pool = pool_of_kind(round % POOL_KINDS);
        double reduced = 0, scanned = 0;
        REQUIRE_OK(filch_reduce(pool, 0, COUNT, &reduced, sizeof reduced, add_terms, add, nullptr));
        REQUIRE_OK(filch_scan(pool, 0, COUNT, &scanned, sizeof scanned, add_terms, add,
                              add_and_write, round ? sums : first_sums));
        if (round == 0)
            first_total = reduced;
        REQUIRE(reduced == first_total && scanned == first_total);
        for (size_t i = 0; round > 0 && i < COUNT; i++)
            REQUIRE(sums[i] == first_sums[i]);
        filch_pool_destroy(pool);
    }
    double serial = 0;
    add_terms(nullptr, &serial, 0, COUNT);
    REQUIRE(serial != first_total); /* so the grouping does show in these terms */
    free(sums);
    free(first_sums);
}

/* A value that must not be moved, forgotten or dropped twice. */
typedef struct counted {
    alignas(256) const struct counted *self;
    size_t length;
} counted;

typedef struct {
    atomic_int alive;
    atomic_int calls_left; /* until the group is cancelled */
    filch_group *group;
} census;

static void copy_counted(void *ctx, void *to, const void *from)
{
    REQUIRE((uintptr_t)to % alignof(counted) == 0 && ((const counted *)from)->self == from);
    *(counted *)to = (counted){to, ((const counted *)from)->length};
    atomic_fetch_add(&((census *)ctx)->alive, 1);
}

static void drop_counted(void *ctx, void *value)
{
    REQUIRE(((counted *)value)->self == value);
    ((counted *)value)->self = nullptr;
    atomic_fetch_sub(&((census *)ctx)->alive, 1);
}

static void count_range(void *ctx, void *value, size_t lo, size_t hi)
{
    census *values = ctx;
    REQUIRE(((counted *)value)->self == value);
    ((counted *)value)->length += hi - lo;
    if (atomic_fetch_sub(&values->calls_left, 1) == 1)
        filch_group_cancel(values->group);
}

static void count_from_prefix(void *ctx, void *value, size_t lo, size_t hi)
{
    REQUIRE(((counted *)value)->length == lo);
    count_range(ctx, value, lo, hi);
}

static void add_counted(void *ctx, void *left, const void *right)
{
    (void)ctx;
    REQUIRE(((counted *)left)->self == left && ((const counted *)right)->self == right);
    ((counted *)left)->length += ((const counted *)right)->length;
}

TEST_EACH(each_copy_is_dropped_once_even_when_a_group_stops_the_fold, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    uint64_t seed = (uint64_t)kind;
    for (int round = 0; round < SCALED(400); round++) {
        census values = {.calls_left = (int)random_size(&seed, 10), .group = group_of(pool)};
        bool may_stop = atomic_load(&values.calls_left) > 0;
        filch_reduce_options options = {.group = values.group,
                                        .adaptive = round & 1,
                                        .copy = copy_counted,
                                        .drop = drop_counted};
        size_t count = round % 10 < 2 ? SIZE_MAX : random_size(&seed, 22);
        counted result = {&result, 0};
        int status = round & 2
                         ? filch_scan_with(pool, 0, count, &result, sizeof result, count_range,
                                           add_counted, count_from_prefix, &values, &options)
                         : filch_reduce_with(pool, 0, count, &result, sizeof result, count_range,
                                             add_counted, &values, &options);
        REQUIRE_EQ(status, may_stop && atomic_load(&values.calls_left) <= 0 ? -ECANCELED : 0);
        REQUIRE(result.length == (status ? 0 : count));
        REQUIRE_EQ(atomic_load(&values.alive), 0);
        filch_group_destroy(values.group);
    }
    filch_pool_destroy(pool);
}

TEST(bad_folds_are_refused_and_leave_the_result)
{
    double sum = 0;
    filch_reduce_options single = {.grain = 1};
    REQUIRE_EQ(filch_reduce(nullptr, 2, 1, &sum, sizeof sum, add_terms, add, nullptr), -EINVAL);
    REQUIRE_EQ(filch_reduce(nullptr, 0, 1, &sum, 0, add_terms, add, nullptr), -EINVAL);
    REQUIRE_EQ(filch_reduce(nullptr, 0, 9, &sum, SIZE_MAX / 2, add_terms, add, nullptr), -EINVAL);
    REQUIRE_EQ(filch_reduce(nullptr, 0, 1, nullptr, sizeof sum, add_terms, add, nullptr), -EINVAL);
    REQUIRE_EQ(filch_reduce(nullptr, 0, 1, &sum, sizeof sum, nullptr, add, nullptr), -EINVAL);
    REQUIRE_EQ(filch_reduce(nullptr, 0, 1, &sum, sizeof sum, add_terms, nullptr, nullptr), -EINVAL);
    REQUIRE_EQ(
        filch_reduce_with(nullptr, 0, SIZE_MAX, &sum, sizeof sum, add_terms, add, nullptr, &single),
        -EINVAL);
    REQUIRE_EQ(filch_scan(nullptr, 0, 1, &sum, sizeof sum, add_terms, add, nullptr, nullptr),
               -EINVAL);
    REQUIRE_EQ(filch_scan(nullptr, 2, 1, &sum, sizeof sum, add_terms, add, add_terms, nullptr),
               -EINVAL);
    REQUIRE(sum == 0);
}

TEST(folds_report_a_lack_of_memory)
{
    test_heap heap = {};
    filch_pool *pool = POOL(.allocator = heap_allocator(&heap));
    double sum = 0;
    filch_reduce_options single = {.grain = 1};
    heap_fail_after(&heap, 0);
    REQUIRE_EQ(filch_reduce_with(pool, 0, 9999, &sum, sizeof sum, add_terms, add, nullptr, &single),
               -ENOMEM);
    REQUIRE_EQ(filch_scan_with(pool, 0, 9999, &sum, sizeof sum, add_terms, add, add_terms, nullptr,
                               &single),
               -ENOMEM);
    REQUIRE(sum == 0);
    heap_recover(&heap);
    REQUIRE_OK(
        filch_reduce_with(pool, 0, 9999, &sum, sizeof sum, add_terms, add, nullptr, &single));
    filch_pool_destroy(pool);
    REQUIRE_EQ(atomic_load(&heap.live_blocks), 0);
}
