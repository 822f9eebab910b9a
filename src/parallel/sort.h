/* What the sorting algorithms share. They see elements only through the kernels. */
#ifndef FILCH_PARALLEL_SORT_H
#define FILCH_PARALLEL_SORT_H

#include "parallel/options.h"

#include <filch/sort.h>

typedef struct {
    struct algorithm *owner;
    const filch_impl_sort_kernels *kernels;
    filch_impl_order order;
} sorter;

/* Smaller parts do not ask whether the algorithm has stopped. */
enum { SORT_POLL_COUNT = 256 };

static inline char *sort_at(const sorter *sort, char *base, size_t index)
{
    return base + index * sort->order.size;
}

static inline bool sort_less(const sorter *sort, const char *a, const char *b)
{
    return sort->kernels->less(a, b, &sort->order);
}

static inline void sort_swap(const sorter *sort, char *a, char *b)
{
    filch_impl_swap_if(true, a, b, sort->order.size);
}

static inline bool sort_stopped(const sorter *sort, size_t count)
{
    return count >= SORT_POLL_COUNT && algorithm_status(sort->owner);
}

/* Sorts the array, stably, if it is one ascending or strictly descending run. */
bool sort_single_run(const sorter *sort, char *base, size_t count);

/* The partition kernel, on all threads. If the algorithm stops, the result means nothing. */
size_t sort_partition_in_parallel(const sorter *sort, char *base, size_t count, const char *pivot,
                                  bool or_equal);

/* The serial steps for a nearly sorted part; see sort_outliers.c. The first returns how many
 * elements it has kept in order at the front, or 0 if the part is not nearly sorted. */
size_t sort_sift(const sorter *sort, char *base, size_t count);
void sort_merge_outliers(const sorter *sort, char *base, size_t kept, size_t count);

void sort_quick(const sorter *sort, char *base, size_t count);

/* Returns 0 or -ENOMEM. */
int sort_by_merging(const sorter *sort, char *base, size_t count);

#endif
