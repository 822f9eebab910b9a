#include "common.h"

/* An element is a key of two bytes, and then bytes that tell it from most others. */
typedef enum {
    RANDOM,
    ASCENDING,
    DESCENDING,
    FEW,
    EQUAL,
    PIPE_ORGAN,
    SAWTOOTH,
    LAST_OUT,
    SPECKLED,
    BLOTTED,
    JITTERED,
    SHAPES
} shape;

static uint16_t key_for(shape form, size_t i, size_t count)
{
    size_t rising = i * 65536 / count;
    const uint64_t keys[SHAPES] = {[RANDOM] = scramble(i + count),
                                   [ASCENDING] = rising,
                                   [DESCENDING] = 65535 - rising,
                                   [FEW] = scramble(i) % 5,
                                   [EQUAL] = 7,
                                   [PIPE_ORGAN] = i < count / 2 ? i : count - i,
                                   [SAWTOOTH] = i % 97,
                                   [LAST_OUT] = i + 1 < count ? rising : 0,
                                   [SPECKLED] = scramble(~i) % 50 ? rising : scramble(i),
                                   [BLOTTED] = scramble(i / 20) % 70 ? rising : scramble(i),
                                   [JITTERED] = rising / 2 + scramble(i) % (count % 64 + 1)};
    return (uint16_t)keys[form];
}

static unsigned char *make_array(shape form, size_t count, size_t size)
{
    unsigned char *array = zeroed(count, size);
    for (size_t i = 0; i < count; i++) {
        uint16_t key = key_for(form, i, count);
        memcpy(array + i * size, &key, sizeof key);
        for (size_t byte = sizeof key; byte < size; byte++)
            array[i * size + byte] = (unsigned char)scramble(i * size + byte);
    }
    return array;
}

static uint16_t key_of(const void *element)
{
    uint16_t key;
    memcpy(&key, element, sizeof key);
    return key;
}

static int by_key(const void *a, const void *b, void *ctx)
{
    (void)ctx;
    return key_of(a) - key_of(b);
}

/* The same for any order of the same elements. */
static uint64_t fingerprint(const unsigned char *array, size_t count, size_t size)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = 0;
        for (size_t byte = 0; byte < size; byte++)
            hash = hash * 257 + *array++;
        sum += scramble(hash);
    }
    return sum;
}

/* The serial equivalent: a counting sort, which is stable. */
static unsigned char *sorted_copy(const unsigned char *array, size_t count, size_t size)
{
    size_t keys = 1;
    for (size_t i = 0; i < count; i++)
        if (key_of(array + i * size) >= keys)
            keys = key_of(array + i * size) + (size_t)1;
    size_t *starts = zeroed(keys + 1, sizeof *starts);
    unsigned char *sorted = zeroed(count, size);
    for (size_t i = 0; i < count; i++)
        starts[key_of(array + i * size) + 1]++;
    for (size_t key = 0; key < keys; key++)
        starts[key + 1] += starts[key];
    for (size_t i = 0; i < count; i++)
        memcpy(sorted + starts[key_of(array + i * size)]++ * size, array + i * size, size);
    free(starts);
    return sorted;
}

typedef struct {
    uint16_t key, rest[5];
} record;

#define KEY_IS_LESS(a, b, ctx) ((a)->key < (b)->key)
FILCH_DEFINE_SORT(sort_records, record, KEY_IS_LESS);

static void check_sort(filch_pool *pool, shape form, size_t count, size_t size, bool stable)
{
    unsigned char *array = make_array(form, count, size),
                  *expected = sorted_copy(array, count, size);
    if (size == sizeof(record))
        REQUIRE_OK(sort_records(pool, (void *)array, count, nullptr,
                                &(filch_sort_options){.stable = stable}));
    else
        REQUIRE_OK(
            (stable ? filch_stable_sort : filch_sort)(pool, array, count, size, by_key, nullptr));
    for (size_t i = 0; i < count; i++)
        REQUIRE_OK(memcmp(array + i * size, expected + i * size, stable ? size : sizeof(uint16_t)));
    REQUIRE(fingerprint(array, count, size) == fingerprint(expected, count, size));
    free(expected);
    free(array);
}

TEST_EACH(sorts_match_serial_code, kind, POOL_KINDS)
{
    static const size_t sizes[] = {2, 3, 4, 7, 8, sizeof(record), 16, 24, 33, 200};
    filch_pool *pool = pool_of_kind(kind);
    uint64_t seed = (uint64_t)kind;
    for (int round = 0; round < SCALED(300); round++) {
        size_t size = sizes[random_below(&seed, COUNT_OF(sizes))];
        check_sort(pool, (shape)random_below(&seed, SHAPES), random_size(&seed, 13), size,
                   round % 2);
    }
    /* Long enough for the passes that are shared between threads. */
    for (int form = UNDER_SANITIZER ? kind : 0; form < SHAPES;
         form += UNDER_SANITIZER ? POOL_KINDS : 1) {
        check_sort(pool, (shape)form, 40000 + random_size(&seed, 15), 4, false);
        check_sort(pool, (shape)form, 10000 + random_size(&seed, 13), sizeof(record), true);
    }
    filch_pool_destroy(pool);
}

static int by_key_counted(const void *a, const void *b, void *comparisons)
{
    atomic_fetch_add_explicit((atomic_long *)comparisons, 1, memory_order_relaxed);
    return by_key(a, b, nullptr);
}

/* Sorting it from scratch would take sixteen comparisons an element. */
TEST_EACH(nearly_sorted_input_takes_few_comparisons, threads, 3)
{
    enum { COUNT = 60000 };
    filch_pool *pool = fixed_pool((unsigned)threads + 1);
    unsigned char *array = make_array(SPECKLED, COUNT, 4);
    atomic_long comparisons = 0;
    REQUIRE_OK(filch_sort(pool, array, COUNT, 4, by_key_counted, &comparisons));
    REQUIRE_LE(atomic_load(&comparisons), 7L * COUNT);
    for (size_t i = 1; i < COUNT; i++)
        REQUIRE_LE(key_of(array + 4 * (i - 1)), key_of(array + 4 * i));
    free(array);
    filch_pool_destroy(pool);
}

static void sort_inside(void *ctx, size_t lo, size_t hi)
{
    (void)ctx;
    for (size_t i = lo; i < hi; i++)
        check_sort(nullptr, SAWTOOTH, 1000, 8, i % 2);
}

TEST(sorts_nest_in_a_loop)
{
    REQUIRE_OK(filch_for(nullptr, 0, 20, sort_inside, nullptr));
}

#define BYTE_IS_LESS(a, b, ctx) (*(a) < *(b))
FILCH_DEFINE_SORT(sort_bytes, unsigned char, BYTE_IS_LESS);

/* A network that sorts all inputs of zeros and ones sorts anything. */
TEST(every_short_array_of_zeros_and_ones_is_sorted)
{
    filch_pool *pool = fixed_pool(2);
    for (size_t count = 0; count <= (UNDER_SANITIZER ? 10 : 16); count++) {
        for (unsigned bits = 0; bits < 1u << count; bits++) {
            unsigned char bytes[16];
            for (size_t i = 0; i < count; i++)
                bytes[i] = bits >> i & 1;
            REQUIRE_OK(sort_bytes(pool, bytes, count, nullptr, nullptr));
            for (size_t i = 0; i < count; i++)
                REQUIRE_EQ(bytes[i], i + (size_t)__builtin_popcount(bits) >= count);
        }
    }
    filch_pool_destroy(pool);
}

/* McIlroy's adversary settles keys as late as it can, so that each pivot turns out the smallest. */
typedef struct {
    pthread_mutex_t mutex;
    uint32_t *keys; /* UINT32_MAX until settled */
    uint32_t settled, candidate;
    long comparisons;
} adversary;

static int by_adversary(const void *left, const void *right, void *ctx)
{
    adversary *foe = ctx;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    pthread_mutex_lock(&foe->mutex);
    foe->comparisons++;
    if (foe->keys[a] == UINT32_MAX && foe->keys[b] == UINT32_MAX)
        foe->keys[a == foe->candidate ? a : b] = foe->settled++;
    if (foe->keys[a] == UINT32_MAX || foe->keys[b] == UINT32_MAX)
        foe->candidate = foe->keys[a] == UINT32_MAX ? a : b;
    int order = (foe->keys[a] > foe->keys[b]) - (foe->keys[a] < foe->keys[b]);
    pthread_mutex_unlock(&foe->mutex);
    return order;
}

TEST(an_adversary_cannot_make_the_sort_quadratic)
{
    enum { LOG_COUNT = 13, COUNT = 1 << LOG_COUNT };
    static uint32_t keys[COUNT], items[COUNT];
    /* The first keys descend, or it would settle on an order that is nearly sorted. */
    enum { SETTLED = COUNT / 8 };
    for (uint32_t i = 0; i < COUNT; i++)
        items[i] = i, keys[i] = i < SETTLED ? SETTLED - 1 - i : UINT32_MAX;
    adversary foe = {PTHREAD_MUTEX_INITIALIZER, keys, SETTLED, 0, 0};
    REQUIRE_OK(filch_sort(nullptr, items, COUNT, sizeof *items, by_adversary, &foe));
    REQUIRE_GE(foe.comparisons, 2 * COUNT * LOG_COUNT);
    REQUIRE_LE(foe.comparisons, 5 * COUNT * LOG_COUNT);
    for (size_t i = 1; i < COUNT; i++)
        REQUIRE_LE(keys[items[i - 1]], keys[items[i]]);
}

typedef struct {
    unsigned eighths_less;   /* how often it answers "less" */
    const char *begin, *end; /* NULL where the sort may compare copies */
} liar;

static int at_random(const void *a, const void *b, void *ctx)
{
    static thread_local uint64_t seed;
    const liar *lies = ctx;
    const char *first = a < b ? a : b, *last = a < b ? b : a;
    REQUIRE(!lies->begin || (first >= lies->begin && last < lies->end));
    return random_below(&seed, 8) < lies->eighths_less ? -1 : by_key(a, b, nullptr) & 1;
}

TEST_EACH(a_lying_comparison_loses_no_element, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    uint64_t seed = (uint64_t)kind;
    for (unsigned round = 0; round < SCALED(180); round++) {
        size_t count = round < 2 ? 33000 : random_size(&seed, 12), size = round % 5 == 4 ? 40 : 8;
        unsigned char *array = make_array(RANDOM, count, size);
        uint64_t before = fingerprint(array, count, size);
        bool stable = round % 2;
        liar lies = {(round + 4) % 9, stable ? nullptr : (char *)array,
                     (char *)array + count * size};
        REQUIRE_OK((filch_sort_with)(pool, array, count, size, at_random, &lies,
                                     &(filch_sort_options){.stable = stable}));
        REQUIRE(fingerprint(array, count, size) == before);
        free(array);
    }
    filch_pool_destroy(pool);
}

static int by_key_mostly(const void *a, const void *b, void *ctx)
{
    static thread_local uint64_t seed;
    const liar *lies = ctx;
    const char *first = a < b ? a : b, *last = a < b ? b : a;
    REQUIRE(first >= lies->begin && last < lies->end);
    return random_below(&seed, 200) ? by_key(a, b, nullptr) : by_key(b, a, nullptr);
}

TEST(a_rare_lie_about_nearly_sorted_input_loses_no_element)
{
    uint64_t seed = 0;
    for (int round = 0; round < SCALED(60); round++) {
        size_t count = 1024 + random_size(&seed, 12);
        unsigned char *array = make_array(SPECKLED, count, 7);
        uint64_t before = fingerprint(array, count, 7);
        liar lies = {0, (char *)array, (char *)array + count * 7};
        REQUIRE_OK(filch_sort(nullptr, array, count, 7, by_key_mostly, &lies));
        REQUIRE(fingerprint(array, count, 7) == before);
        free(array);
    }
}

typedef struct {
    atomic_long comparisons;
    long limit;
    filch_group *group;
} fuse;

static int by_key_until_blown(const void *a, const void *b, void *ctx)
{
    fuse *wire = ctx;
    if (atomic_fetch_add_explicit(&wire->comparisons, 1, memory_order_relaxed) >= wire->limit)
        filch_group_fail(wire->group, SOME_ERROR);
    return by_key(a, b, nullptr);
}

TEST_EACH(a_group_stops_a_sort_and_no_element_is_lost, kind, POOL_KINDS)
{
    enum { COUNT = 40000 };
    filch_pool *pool = pool_of_kind(kind);
    unsigned char *input = make_array(RANDOM, COUNT, 4), *array = zeroed(COUNT, 4);
    uint64_t before = fingerprint(input, COUNT, 4);
    for (long round = 0; round < 8; round++) {
        memcpy(array, input, (size_t)COUNT * 4);
        fuse wire = {.limit = round * round * COUNT / 16, .group = group_of(pool)};
        filch_sort_options options = {.stable = round % 2, .group = wire.group};
        REQUIRE_EQ(filch_sort_with(nullptr, array, COUNT, 4, by_key_until_blown, &wire, &options),
                   SOME_ERROR);
        REQUIRE_LE(atomic_load(&wire.comparisons), wire.limit + 2L * COUNT);
        REQUIRE(fingerprint(array, COUNT, 4) == before);
        filch_group_destroy(wire.group);
    }
    free(array);
    free(input);
    filch_pool_destroy(pool);
}

TEST(with_no_memory_a_sort_works_or_changes_nothing)
{
    enum { COUNT = 40000 };
    test_heap heap = {};
    filch_pool *pool = POOL(.allocator = heap_allocator(&heap));
    heap_fail_after(&heap, 0);
    check_sort(pool, RANDOM, COUNT, 8, false);
    unsigned char *array = make_array(RANDOM, COUNT, 8), *before = make_array(RANDOM, COUNT, 8);
    REQUIRE_EQ(filch_stable_sort(pool, array, COUNT, 8, by_key, nullptr), -ENOMEM);
    REQUIRE_OK(memcmp(array, before, (size_t)COUNT * 8));
    heap_recover(&heap);
    REQUIRE_OK(filch_stable_sort(pool, array, COUNT, 8, by_key, nullptr));
    free(before);
    free(array);
    filch_pool_destroy(pool);
    REQUIRE_EQ(atomic_load(&heap.live_blocks), 0);
}

TEST(bad_sorts_are_refused)
{
    uint16_t keys[2] = {2, 1};
    REQUIRE_OK(filch_sort(nullptr, nullptr, 0, 2, by_key, nullptr));
    REQUIRE_EQ(filch_sort(nullptr, nullptr, 2, 2, by_key, nullptr), -EINVAL);
    REQUIRE_EQ(filch_sort(nullptr, keys, 2, 0, by_key, nullptr), -EINVAL);
    REQUIRE_EQ(filch_sort(nullptr, keys, 2, 2, nullptr, nullptr), -EINVAL);
    REQUIRE_EQ(filch_sort(nullptr, keys, SIZE_MAX / 2 + 2, 2, by_key, nullptr), -EINVAL);
    REQUIRE_EQ(filch_stable_sort(nullptr, keys, SIZE_MAX, 2, by_key, nullptr), -EINVAL);
    REQUIRE(keys[0] == 2 && keys[1] == 1);
}
