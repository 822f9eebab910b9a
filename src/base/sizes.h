/* Arithmetic on sizes. */
#ifndef FILCH_BASE_SIZES_H
#define FILCH_BASE_SIZES_H

#include "base/atomics.h"

#include <stddef.h>

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t divide_up(size_t dividend, size_t divisor)
{
    return dividend / divisor + (dividend % divisor != 0);
}

static inline size_t round_up(size_t size, size_t unit)
{
    return divide_up(size, unit) * unit;
}

/* A type's size is a multiple of its alignment, which is taken to be at most a page. */
static inline size_t alignment_for(size_t size)
{
    return larger(CACHE_LINE, smaller(size & -size, 4096));
}

#endif
