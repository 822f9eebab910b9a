/* Policy: when a part is treated as nearly sorted. Row: sort-typed, nearly-sorted against random.
 */
#ifndef FILCH_POLICY_SORTING_H
#define FILCH_POLICY_SORTING_H

#include <stddef.h>

/* So many evenly spaced elements are compared first, in a part that makes this cheap. */
enum { ORDER_SAMPLES = 64, LEAST_SAMPLED_COUNT = 16 * ORDER_SAMPLES };

static inline bool samples_look_sorted(size_t descents)
{
    return descents <= ORDER_SAMPLES / 8;
}

/* Beyond an eighth, merging the outliers back costs more than partitioning would. The allowance at
 * the start is for those that an earlier partition has gathered there. */
static inline bool outliers_are_few(size_t outliers, size_t seen, size_t count)
{
    return outliers <= seen / 8 + count / 32;
}

#endif
