/* The passes over a whole array that would keep a sort on one thread. */
#include "parallel/sort.h"

#include "parallel/split.h"
#include "policy/sorting.h"

enum {
    SERIAL_RUN = 32, /* most arrays are seen to be unsorted within this many elements */
    MAX_CHUNKS = 256
};

typedef struct {
    const sorter *sort;
    char *base;
    size_t count;
    bool descending;
    _Atomic(bool) broken;
} run_search;

/* Index i stands for the pair of elements i - 1 and i. */
static void check_pairs(void *ctx, size_t lo, size_t hi)
{
    run_search *search = ctx;
    const sorter *sort = search->sort;
    if (!atomic_load_explicit(&search->broken, memory_order_relaxed) &&
        !sort->kernels->in_order(sort_at(sort, search->base, lo - 1), hi - lo + 1,
                                 search->descending, &sort->order))
        atomic_store_explicit(&search->broken, true, memory_order_relaxed);
}

static void swap_with_mirror(void *ctx, size_t lo, size_t hi)
{
    const run_search *search = ctx;
    const sorter *sort = search->sort;
    for (size_t i = lo; i < hi; i++)
        sort_swap(sort, sort_at(sort, search->base, i),
                  sort_at(sort, search->base, search->count - 1 - i));
}

bool sort_single_run(const sorter *sort, char *base, size_t count)
{
    run_search search = {sort, base, count, sort_less(sort, sort_at(sort, base, 1), base), false};
    size_t serial = count < SERIAL_RUN ? count : SERIAL_RUN;
    check_pairs(&search, 2, serial);
    if (!atomic_load_explicit(&search.broken, memory_order_relaxed))
        split_range(sort->owner, serial, count, check_pairs, &search);
    if (atomic_load_explicit(&search.broken, memory_order_relaxed))
        return false;
    if (search.descending)
        split_range(sort->owner, 0, count / 2, swap_with_mirror, &search);
    return true;
}

/* Each chunk is partitioned on its own. That leaves as many elements on the wrong side of the
 * border in one direction as in the other, and the k-th of each kind change places. */
typedef struct {
    const sorter *sort;
    char *base;
    const char *pivot;
    bool or_equal;
    blocks chunks;
    size_t border;
    size_t divide[MAX_CHUNKS]; /* where each chunk's back part starts */
} partition;

typedef struct {
    size_t lo, hi;
} stretch;

static void partition_chunks(void *ctx, size_t lo, size_t hi)
{
    partition *parts = ctx;
    const sorter *sort = parts->sort;
    for (size_t chunk = lo; chunk < hi; chunk++) {
        size_t start = block_start(&parts->chunks, chunk);
        size_t count = block_start(&parts->chunks, chunk + 1) - start;
        parts->divide[chunk] =
            start + sort->kernels->partition(sort_at(sort, parts->base, start), count, parts->pivot,
                                             parts->or_equal, &sort->order);
    }
}

/* The elements of a chunk that lie ahead of the border, or behind it, and belong on
 * the other side. */
static stretch strays_of(const partition *parts, size_t chunk, bool ahead)
{
    size_t lo =
        ahead ? parts->divide[chunk] : larger(block_start(&parts->chunks, chunk), parts->border);
    size_t hi = ahead ? smaller(block_start(&parts->chunks, chunk + 1), parts->border)
                      : parts->divide[chunk];
    return (stretch){lo, larger(lo, hi)};
}

/* The stray of that number, and those that follow it without a gap. */
static stretch find_stray(const partition *parts, size_t number, bool ahead)
{
    for (size_t chunk = 0;; chunk++) {
        stretch strays = strays_of(parts, chunk, ahead);
        if (number < strays.hi - strays.lo)
            return (stretch){strays.lo + number, strays.hi};
        number -= strays.hi - strays.lo;
    }
}

static void swap_strays(void *ctx, size_t lo, size_t hi)
{
    const partition *parts = ctx;
    const sorter *sort = parts->sort;
    while (lo < hi) {
        stretch a = find_stray(parts, lo, true), b = find_stray(parts, lo, false);
        size_t count = smaller(hi - lo, smaller(a.hi - a.lo, b.hi - b.lo));
        filch_impl_swap_if(true, sort_at(sort, parts->base, a.lo), sort_at(sort, parts->base, b.lo),
                           count * sort->order.size);
        lo += count;
    }
}

size_t sort_partition_in_parallel(const sorter *sort, char *base, size_t count, const char *pivot,
                                  bool or_equal)
{
    size_t wanted =
        smaller(MAX_CHUNKS, chunks_to_partition(count, algorithm_parallelism(sort->owner)));
    partition parts = {sort, base, pivot, or_equal, blocks_of(0, count, divide_up(count, wanted)),
                       0,    {}};
    if (split_range(sort->owner, 0, parts.chunks.count, partition_chunks, &parts))
        return 0;

    for (size_t chunk = 0; chunk < parts.chunks.count; chunk++)
        parts.border += parts.divide[chunk] - block_start(&parts.chunks, chunk);
    size_t stray_count = 0;
    for (size_t chunk = 0; chunk < parts.chunks.count; chunk++) {
        stretch strays = strays_of(&parts, chunk, true);
        stray_count += strays.hi - strays.lo;
    }
    split_range(sort->owner, 0, stray_count, swap_strays, &parts);
    return parts.border;
}
