/* Policy: when a part is treated as nearly sorted, and when it is worked on in parallel. */
#ifndef FILCH_POLICY_SORTING_H
#define FILCH_POLICY_SORTING_H

#include <stddef.h>

/* So many evenly spaced elements are compared first, in a part that makes this cheap. Row:
 * sort-typed, nearly-sorted against random. */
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

/* Row: sort of filch-simulate. */
enum { LEAST_PARALLEL_PARTITION = 16384, LEAST_CHUNK = 2048, CHUNKS_PER_THREAD = 4 };

/* Rows: sort-stable; stable-sort of filch-simulate. */
enum { LEAST_PARALLEL_MERGE = 4096 };

/* While parts are this large, some threads have none. */
static inline size_t parallel_partition_from(size_t count, size_t threads)
{
    size_t large = count / threads + count / threads / 2;
    return large > LEAST_PARALLEL_PARTITION ? large : LEAST_PARALLEL_PARTITION;
}

static inline size_t chunks_to_partition(size_t count, size_t threads)
{
    size_t most = count / LEAST_CHUNK + 1;
    return most < CHUNKS_PER_THREAD * threads ? most : CHUNKS_PER_THREAD * threads;
}

#endif
