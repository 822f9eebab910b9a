/* Scan: fold each block, add the totals up in order, then scan each block from its prefix.
 *
 * A long range goes window by window, so that the second pass finds the input still in the cache.
 * Windows do not change the order of any operation. With `adaptive`, pieces whose prefix is already
 * known are scanned in the first pass, so a thread that gets no help makes only that one.
 *
 * The prefixes take the place of the totals, one value lower:
 *
 *     after the first pass    sum  -         total 0   total 1   total 2
 *     before the second       sum  prefix 0  prefix 1  prefix 2  -
 */
#include "parallel/fold.h"

typedef struct {
    filch_fold_fn scan;
    size_t window;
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
    annotate_acquire(&scans->frontier);
    fold_with(&scans->folds, scans->scan, scans->sum, lo, hi);
    annotate_release(&scans->frontier);
    /* Hands `sum` on; pairs with the acquire above. */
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
        block = reach_of(folds, block);
        if (folds->reach)
            folds->reach[parts] = block;
    }
    return parts;
}

static void scan_parts(void *ctx, size_t lo, size_t hi)
{
    scanner *scans = ctx;
    const folder *folds = &scans->folds;
    alignas(CACHE_LINE) char nearby[CACHE_LINE];
    for (size_t part = lo; part < hi; part++) {
        size_t start = part ? reach_of(folds, part - 1)
                            : atomic_load_explicit(&scans->frontier, memory_order_relaxed);
        void *value = prefix_value(scans, part);
        if (values_are_small_bytes(folds)) {
            value_copy(folds, nearby, value);
            value = nearby;
        }
        fold_with(folds, scans->scan, value, start, reach_of(folds, part));
    }
}

static int scan_window(scanner *scans, size_t window)
{
    folder *folds = &scans->folds;
    folder_clear(folds, window);
    atomic_store_explicit(&scans->frontier, 0, memory_order_relaxed);
    int error = folds->options.adaptive
                    ? split_values(&folds->owner, window, true, scan_or_fold, scans)
                    : split_values(&folds->owner, window, false, fold_blocks, folds);
    if (error) {
        folder_abandon(folds, window);
        return error;
    }
    size_t parts = add_up_totals(scans, window);
    error = split_values(&folds->owner, parts, false, scan_parts, scans);
    for (size_t part = 0; part < parts; part++)
        value_drop(folds, prefix_value(scans, part));
    return error;
}

static void scan_windows(filch_impl_stack *stack, filch_impl_slot *head, void *payload)
{
    (void)stack, (void)head;
    scanner *scans = payload;
    folder *folds = &scans->folds;
    while (folds->first < folds->cut.count &&
           scan_window(scans, smaller(scans->window, folds->cut.count - folds->first)) == 0)
        folds->first += scans->window;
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
    scans.window =
        smaller(count, scan_window_blocks(folds->cut.length, algorithm_parallelism(&folds->owner)));
    error = folder_reserve(folds, scans.window);
    if (error)
        return error;

    scans.scan = scan;
    scans.sum = spare_value(folds, 0);
    value_copy(folds, scans.sum, result);
    error = count ? algorithm_run(&folds->owner, scan_windows, &scans) : 0;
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
    return filch_scan_with(pool, begin, end, result, size, fold, combine, scan, ctx, nullptr);
}
