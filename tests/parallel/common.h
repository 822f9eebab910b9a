/* What the tests of the parallel algorithms share. */
#ifndef TESTS_PARALLEL_COMMON_H
#define TESTS_PARALLEL_COMMON_H

#include "support/support.h"

#include <stdlib.h>
#include <string.h>

/* TEST_EACH(name, kind, POOL_KINDS) runs a test on 1, 2, 3 and 8 workers. */
enum { POOL_KINDS = 4, SOME_ERROR = 42 };

static inline filch_pool *pool_of_kind(int kind)
{
    static const unsigned workers[POOL_KINDS] = {1, 2, 3, 8};
    return fixed_pool(workers[kind]);
}

static inline uint64_t scramble(uint64_t x)
{
    x = (x + 1) * UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    return x ^ (x >> 31);
}

static inline size_t random_below(uint64_t *seed, size_t bound)
{
    *seed = scramble(*seed);
    return (size_t)(*seed % bound);
}

/* Below 2 to the power `bits`, with every order of magnitude as likely. */
static inline size_t random_size(uint64_t *seed, size_t bits)
{
    return random_below(seed, (size_t)1 << random_below(seed, bits + 1));
}

static inline void *zeroed(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    REQUIRE(memory);
    return memory;
}

static inline filch_group *group_of(filch_pool *pool)
{
    filch_group *group;
    REQUIRE_OK(filch_group_create(pool, &group));
    return group;
}

#endif
