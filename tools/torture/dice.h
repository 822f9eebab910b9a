/* Seeded random choices (SplitMix64). */
#ifndef TORTURE_DICE_H
#define TORTURE_DICE_H

#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct {
    uint64_t state;
} dice;

static inline uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

static inline uint64_t roll(dice *d)
{
    return scramble(d->state += UINT64_C(0x9E3779B97F4A7C15));
}

/* `bound` is at most 2^32. */
static inline unsigned below(dice *d, uint64_t bound)
{
    return (unsigned)((roll(d) >> 32) * bound >> 32);
}

static inline bool one_in(dice *d, unsigned odds)
{
    return below(d, odds) == 0;
}

/* From 1 to 2^bits, with each order of magnitude about as likely as any other. */
static inline unsigned magnitude(dice *d, unsigned bits)
{
    return 1 + below(d, UINT64_C(1) << below(d, bits + 1));
}

#endif
