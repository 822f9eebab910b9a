/* Scan: fold each block, add the totals up in order, then scan each block from its prefix.
 *
 * A long range goes window by window, so that the second pass finds the input still in the cache.
 * Windows do not change the order of any operation. With `adaptive`, pieces whose prefix is already
 * known are scanned in the first pass, so a thread that gets no help makes only that one.
 */
#include "parallel/fold.h"

enum { WINDOW_INDICES_PER_THREAD = 128 * 1024, WINDOW_BLOCKS_PER_THREAD = 16 };

typedef struct {
    filch_fold_fn scan;
    void *sum;                /* of all before the frontier */
    _Atomic(size_t) frontier; /* the window's first block that is not yet in `sum` */
    folder folds;
} scanner;

static void scan_or_fold(void *ctx, size_t lo, size_t hi)
{
    scanner *scans = ctx;
    /* Takes over `sum`; pairs with the release below. */
    if (atomic_load_explicit(&scans->frontier, memory_order_acquire) != lo) {
        fold_blocks(&scans->folds, lo, hi);
        return;
    }
    fold_with(&scans->folds, scans->scan, scans->sum, lo, hi);
    atomic_store_explicit(&scans->frontier, hi, memory_order_release);
}

/* The k-th prefix goes just below the k-th block's value, where all have been absorbed by then. */
static void *prefix_value(const scanner *scans, size_t part)
{
    return spare_value(&scans->folds, FOLD_SPARE_VALUES - 1 + part);
}

/* Turns the totals into prefixes, packed to the front along with their reach, and counts them. */
static size_t add_up_totals(scanner *scans, size_t window)
{
    folder *folds = &scans->folds;
    size_t parts = 0;
    size_t block = atomic_load_explicit(&scans->frontier, memory_order_relaxed);
    for (; block < window; parts++) {
        value_copy(folds, prefix_value(scans, parts), scans->sum);
        value_absorb(folds, scans->sum, block_value(folds, block));
        block = folds->reach[parts] = folds->reach[block];
    }
    return parts;
}

static void scan_parts(void *ctx, size_t lo, size_t hi)
{
    scanner *scans = ctx;
    const size_t *reach = scans->folds.reach;
    for (size_t part = lo; part < hi; part++) {
        size_t start =
            part ? reach[part - 1] : atomic_load_explicit(&scans->frontier, memory_order_relaxed);
        fold_with(&scans->folds, scans->scan, prefix_value(scans, part), start, reach[part]);
    }
}

static int scan_window(scanner *scans, size_t window)
{
    folder *folds = &scans->folds;
    memset(folds->reach, 0, window * sizeof *folds->reach);
    atomic_store_explicit(&scans->frontier, 0, memory_order_relaxed);
    int error = folds->options.adaptive
                    ? split_range_upwards(&folds->owner, 0, window, scan_or_fold, scans)
                    : split_range(&folds->owner, 0, window, fold_blocks, folds);
    if (error) {
        folder_abandon(folds, window);
        return error;
    }
    size_t parts = add_up_totals(scans, window);
    error = split_range(&folds->owner, 0, parts, scan_parts, scans);
    for (size_t part = 0; part < parts; part++)
        value_drop(folds, prefix_value(scans, part));
    return error;
}

int filch_scan_with_sized(filch_pool *pool, size_t begin, size_t end, void *result, size_t size,
                          filch_fold_fn fold, filch_combine_fn combine, filch_fold_fn scan,
                          void *ctx, const filch_reduce_options *options, size_t options_size)
{
    if (!scan)
        return -EINVAL;
    scanner scans;
    folder *folds = &scans.folds;
    int error = folder_open(folds, pool, begin, end, (operation){result, size, fold, combine, ctx},
                            options, options_size);
    if (error)
        return error;
    size_t count = folds->cut.count;
    size_t per_thread =
        larger(WINDOW_BLOCKS_PER_THREAD, WINDOW_INDICES_PER_THREAD / folds->cut.length);
    size_t window = smaller(count, per_thread * scope_parallelism(&folds->owner));
    error = folder_reserve(folds, window);
    if (error)
        return error;

    scans.scan = scan;
    scans.sum = spare_value(folds, 0);
    value_copy(folds, scans.sum, result);
    for (; !error && folds->first < count; folds->first += window) {
        window = smaller(window, count - folds->first);
        error = scan_window(&scans, window);
    }
    if (!error)
        combine(ctx, result, scans.sum);
    value_drop(folds, scans.sum);
    folder_release(folds);
    return error;
}

int(filch_scan_with)(filch_pool *pool, size_t begin, size_t end, void *result, size_t size,
                     filch_fold_fn fold, filch_combine_fn combine, filch_fold_fn scan, void *ctx,
                     const filch_reduce_options *options)
{
    return filch_scan_with_sized(pool, begin, end, result, size, fold, combine, scan, ctx, options,
                                 SIZE_THROUGH(filch_reduce_options, drop));
}

int filch_scan(filch_pool *pool, size_t begin, size_t end, void *result, size_t size,
               filch_fold_fn fold, filch_combine_fn combine, filch_fold_fn scan, void *ctx)
{
    return filch_scan_with(pool, begin, end, result, size, fold, combine, scan, ctx, NULL);
}
