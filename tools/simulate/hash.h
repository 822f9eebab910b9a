#ifndef FILCH_SIMULATE_HASH_H
#define FILCH_SIMULATE_HASH_H

#include <stdint.h>

/* Two rounds of multiplying and folding, so that every bit of the result depends on all of `x`. */
static inline uint64_t hash(uint64_t x)
{
    for (int round = 0; round < 2; round++) {
        x = (x + 1) * UINT64_C(0x9E3779B97F4A7C15);
        x ^= x >> 32;
    }
    return x;
}

#endif
