/* The unstable sort: a quicksort that forks at every partition.
 *
 * A part knows its floor, the pivot just ahead of it, which no element of the part goes before.
 * A new pivot that equals the floor has all its equals set aside in one pass, so k distinct keys
 * cost O(n log k). After too many levels a part is heap-sorted, so no input is quadratic.
 *
 * Partitions keep most of what order there is. So the first part that a thread has to itself is
 * sifted, and if it proves nearly sorted only its outliers are sorted.
 */
#include "parallel/sort_network.h"

#include "policy/sorting.h"

#include <filch/typed.h>

enum { MEDIAN_OF_MEDIANS_COUNT = 64 };

typedef struct {
    sorter sort;
    const network *small;
    size_t parallel_partition; /* the least count */
} quicksorter;

static void sift_down(const sorter *sort, char *base, size_t parent, size_t count)
{
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count)
            child += sort_less(sort, sort_at(sort, base, child), sort_at(sort, base, child + 1));
        if (!sort_less(sort, sort_at(sort, base, parent), sort_at(sort, base, child)))
            return;
        sort_swap(sort, sort_at(sort, base, parent), sort_at(sort, base, child));
    }
}

static void heap_sort(const sorter *sort, char *base, size_t count)
{
    for (size_t parent = count / 2; parent-- > 0;)
        sift_down(sort, base, parent, count);
    while (--count > 0 && !sort_stopped(sort, count)) {
        sort_swap(sort, base, sort_at(sort, base, count));
        sift_down(sort, base, 0, count);
    }
}

static inline char *median_of_three(const sorter *sort, char *a, char *b, char *c)
{
    unsigned a_b = sort_less(sort, a, b), a_c = sort_less(sort, a, c), b_c = sort_less(sort, b, c);
    /* A table, where a choice might become a branch that is wrong half the time. */
    char *const median[4] = {b, a, c, a};
    return median[(a_b ^ a_c) | (a_b ^ b_c) << 1];
}

/* The median of medians of about the square root of `count` elements. */
static char *choose_pivot(const sorter *sort, char *base, size_t count)
{
    size_t eighth = count / 8;
    char *a = base, *b = sort_at(sort, base, 4 * eighth), *c = sort_at(sort, base, 7 * eighth);
    if (count >= MEDIAN_OF_MEDIANS_COUNT) {
        a = choose_pivot(sort, a, eighth);
        b = choose_pivot(sort, b, eighth);
        c = choose_pivot(sort, c, eighth);
    }
    return median_of_three(sort, a, b, c);
}

/* Partitions the elements after the first around it. */
static inline size_t partition(const quicksorter *quick, char *base, size_t count, bool or_equal)
{
    const sorter *sort = &quick->sort;
    char *rest = sort_at(sort, base, 1);
    if (count >= quick->parallel_partition)
        return sort_partition_in_parallel(sort, rest, count - 1, base, or_equal);
    return sort->kernels->partition(rest, count - 1, base, or_equal, &sort->order);
}

FILCH_TASK(void, sort_part, (const quicksorter *, quick), (char *, base), (size_t, count),
           (const char *, floor), (unsigned, levels), (bool, may_sift))
{
    const sorter *sort = &quick->sort;
    if (count <= NETWORK_MAX_COUNT) {
        network_run(sort, &quick->small[count], base);
        return;
    }
    if (sort_stopped(sort, count))
        return;
    if (levels == 0) {
        heap_sort(sort, base, count);
        return;
    }

    if (may_sift && count < quick->parallel_partition) {
        size_t kept = sort_sift(sort, base, count);
        if (kept > 0) {
            char *outliers = sort_at(sort, base, kept);
            FILCH_CALL(sort_part, quick, outliers, count - kept, floor, levels, false);
            if (sort_stopped(sort, count))
                return;
            sort_merge_outliers(sort, base, kept, count);
            FILCH_CALL(sort_part, quick, outliers, count - kept, floor, levels, false);
            return;
        }
        may_sift = false;
    }

    sort_swap(sort, base, choose_pivot(sort, base, count));
    if (floor && !sort_less(sort, floor, base)) {
        size_t equal = 1 + partition(quick, base, count, true);
        FILCH_CALL(sort_part, quick, sort_at(sort, base, equal), count - equal, nullptr, levels - 1,
                   may_sift);
        return;
    }
    size_t front = partition(quick, base, count, false);
    char *pivot = sort_at(sort, base, front);
    sort_swap(sort, base, pivot);
    FILCH_FORK(sort_part, quick, sort_at(sort, pivot, 1), count - front - 1, pivot, levels - 1,
               may_sift);
    FILCH_CALL(sort_part, quick, base, front, floor, levels - 1, may_sift);
    FILCH_JOIN(sort_part);
}

void sort_quick(const sorter *sort, char *base, size_t count)
{
    quicksorter quick = {*sort, networks()->fast,
                         parallel_partition_from(count, algorithm_parallelism(sort->owner))};
    unsigned levels = 0;
    for (size_t rest = count; rest > 0; rest /= 2)
        levels += 2;
    FILCH_RUN(sort->owner->pool, sort_part, &quick, base, count, nullptr, levels, true);
}
