/* The stable sort: a merge sort between the array and a spare one, whose merges fork too.
 *
 * When the algorithm stops, merges become copies, so that every element still finds its way home.
 */
#include "parallel/sort_network.h"
#include "policy/sorting.h"

#include <filch/typed.h>

#include <string.h>

typedef struct {
    char *base;
    size_t count;
} run;

static run run_from(const sorter *sort, run whole, size_t index)
{
    return (run){sort_at(sort, whole.base, index), whole.count - index};
}

/* How many elements of `a` are among the first `taken` of the merged runs. */
static size_t share_of_first(const sorter *sort, run a, run b, size_t taken)
{
    size_t lo = taken > b.count ? taken - b.count : 0, hi = smaller(taken, a.count);
    while (lo < hi) {
        size_t i = lo + (hi - lo) / 2;
        if (sort_less(sort, sort_at(sort, b.base, taken - i - 1), sort_at(sort, a.base, i)))
            hi = i;
        else
            lo = i + 1;
    }
    return lo;
}

FILCH_TASK(void, merge, (const sorter *, sort), (run, a), (run, b), (char *, out))
{
    size_t count = a.count + b.count;
    if (count >= LEAST_PARALLEL_MERGE) {
        size_t half = count / 2, from_a = share_of_first(sort, a, b, half);
        FILCH_FORK(merge, sort, run_from(sort, a, from_a), run_from(sort, b, half - from_a),
                   sort_at(sort, out, half));
        FILCH_CALL(merge, sort, ((run){a.base, from_a}), ((run){b.base, half - from_a}), out);
        FILCH_JOIN(merge);
    } else if (a.count == 0 || b.count == 0 || sort_stopped(sort, count) ||
               !sort_less(sort, b.base, sort_at(sort, a.base, a.count - 1))) {
        memcpy(out, a.base, a.count * sort->order.size);
        memcpy(sort_at(sort, out, a.count), b.base, b.count * sort->order.size);
    } else {
        sort->kernels->merge(a.base, a.count, b.base, b.count, out, &sort->order);
    }
}

/* Sorts `part` into itself or into `spare`; the other is left in no useful state. */
FILCH_TASK(void, merge_sort, (const sorter *, sort), (const network *, small), (run, part),
           (char *, spare), (bool, into_spare))
{
    if (part.count <= STABLE_NETWORK_MAX_COUNT || sort_stopped(sort, part.count)) {
        if (part.count <= STABLE_NETWORK_MAX_COUNT)
            network_run(sort, &small[part.count], part.base);
        if (into_spare)
            memcpy(spare, part.base, part.count * sort->order.size);
        return;
    }
    size_t half = part.count / 2;
    FILCH_FORK(merge_sort, sort, small, run_from(sort, part, half), sort_at(sort, spare, half),
               !into_spare);
    FILCH_CALL(merge_sort, sort, small, ((run){part.base, half}), spare, !into_spare);
    FILCH_JOIN(merge_sort);

    run halves = {into_spare ? part.base : spare, part.count};
    FILCH_CALL(merge, sort, ((run){halves.base, half}), run_from(sort, halves, half),
               into_spare ? spare : part.base);
}

int sort_by_merging(const sorter *sort, char *base, size_t count)
{
    size_t bytes = count * sort->order.size;
    char *spare = pool_allocate_block(sort->owner->pool, bytes, alignment_for(sort->order.size));
    if (!spare)
        return -ENOMEM;
    FILCH_RUN(sort->owner->pool, merge_sort, sort, networks()->stable, ((run){base, count}), spare,
              false);
    pool_release_block(sort->owner->pool, spare, bytes);
    return 0;
}
