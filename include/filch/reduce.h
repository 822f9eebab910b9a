/** @file
 * Reduce and scan, over values of any type. filch/loop.h has the rules common to all algorithms.
 *
 * The range is cut into blocks, each block is folded into its own copy of the identity, and the
 * copies are combined from left to right. So the operation must be associative, but need not
 * commute. The blocks depend only on the range's length, the value's size and `grain`: even
 * floating-point results are the same bits on every run and any number of workers.
 */
#ifndef FILCH_REDUCE_H
#define FILCH_REDUCE_H

#include <filch/base.h>

/** Adds the elements from `lo` up to `hi`, in order, to what `*value` already holds. */
typedef void (*filch_fold_fn)(void *ctx, void *value, size_t lo, size_t hi);

/** Adds `*right`, which stands for later elements, to `*left`. `*right` is dropped next. */
typedef void (*filch_combine_fn)(void *ctx, void *left, const void *right);

/** Options of a reduce or scan. Zero in any field means its default. */
typedef struct {
    /** Indices per block. Each block takes a value's worth of memory. Default: from the length. */
    size_t grain;
    /** Stop when this group does. With a NULL pool, the work runs in the group's pool. */
    filch_group *group;
    /** Let one fold span as many blocks as timing suggests. That saves calls, and changes nothing
     * for exact operations, such as those on integers; floating-point results vary from run to run.
     */
    bool adaptive;
    /** Makes a value in the raw memory at `to`, in place of memcpy. Several threads may copy one
     * value at once. Such values are never moved. All values are aligned for any type of their
     * size. */
    void (*copy)(void *ctx, void *to, const void *from);
    /** Ends the life of each value that was copied, even when the call stops early. */
    void (*drop)(void *ctx, void *value);
    bool cancellable; /**< Stop early if the calling task is cancelled. */
    const char *name; /**< Shown in dumps and traces; not copied. */
} filch_reduce_options;

/** Does what `fold(ctx, result, begin, end)` would. `*result`, of `size` bytes, must hold the
 * operation's identity (0 for a sum), and is unchanged after an error.
 * @return 0; `-EINVAL` for a NULL argument, a zero `size` or `begin` past `end`; `-ENOMEM`. */
FILCH_API int filch_reduce(filch_pool *pool, size_t begin, size_t end, void *result, size_t size,
                           filch_fold_fn fold, filch_combine_fn combine, void *ctx);

/** Like filch_reduce(), with options. @return Also `-ECANCELED`, the group's error, and `-EINVAL`
 * for another pool's group or blocks whose values would take more than `SIZE_MAX` bytes. */
FILCH_API int filch_reduce_with(filch_pool *pool, size_t begin, size_t end, void *result,
                                size_t size, filch_fold_fn fold, filch_combine_fn combine,
                                void *ctx, const filch_reduce_options *options);

/** Does what `scan(ctx, result, begin, end)` would. `scan` is a fold that also writes each running
 * value out, before or after it adds the element. It gets every index once, with `*value` holding
 * all earlier elements. `fold` may get an index before that, never after, so a scan may overwrite
 * its input. `*result` is as in filch_reduce(), and ends as the total.
 * @return As filch_reduce(). */
FILCH_API int filch_scan(filch_pool *pool, size_t begin, size_t end, void *result, size_t size,
                         filch_fold_fn fold, filch_combine_fn combine, filch_fold_fn scan,
                         void *ctx);

/** Like filch_scan(), with options. @return As filch_reduce_with(). */
FILCH_API int filch_scan_with(filch_pool *pool, size_t begin, size_t end, void *result, size_t size,
                              filch_fold_fn fold, filch_combine_fn combine, filch_fold_fn scan,
                              void *ctx, const filch_reduce_options *options);

/** @cond */
FILCH_API int filch_reduce_with_sized(filch_pool *pool, size_t begin, size_t end, void *result,
                                      size_t size, filch_fold_fn fold, filch_combine_fn combine,
                                      void *ctx, const filch_reduce_options *options,
                                      size_t options_size);
FILCH_API int filch_scan_with_sized(filch_pool *pool, size_t begin, size_t end, void *result,
                                    size_t size, filch_fold_fn fold, filch_combine_fn combine,
                                    filch_fold_fn scan, void *ctx,
                                    const filch_reduce_options *options, size_t options_size);
#define filch_reduce_with(...) filch_reduce_with_sized(__VA_ARGS__, sizeof(filch_reduce_options))
#define filch_scan_with(...) filch_scan_with_sized(__VA_ARGS__, sizeof(filch_reduce_options))
/** @endcond */

#endif
