/** @file
 * Parallel loops, in one and two dimensions.
 *
 * These hold for every parallel algorithm. It may be called from any thread and from the callbacks
 * of another. The caller takes part as in filch_run(), and the call returns when no callback is
 * running. Its callbacks have the caller's floating-point mode.
 *
 * A loop, reduce, scan or sort does all its work, even in a cancelled task or with no pool to be
 * had, unless its options say otherwise. With a `group` it stops when that is cancelled or fails,
 * and returns the group's status. If it is `cancellable` it stops when the calling task of any pool
 * is cancelled (filch_cancelled()), and returns `-ECANCELED`. Either kind also stops in a discard.
 * Graphs and pipelines are cancellable unless they have a group.
 */
#ifndef FILCH_LOOP_H
#define FILCH_LOOP_H

#include <filch/base.h>

/** Does the work of the indices from `lo` up to, but without, `hi`. The range is never empty. */
typedef void (*filch_range_fn)(void *ctx, size_t lo, size_t hi);

/** Does the work of a tile: rows from `row_lo` up to `row_hi`, and columns likewise. */
typedef void (*filch_tile_fn)(void *ctx, size_t row_lo, size_t row_hi, size_t column_lo,
                              size_t column_hi);

/** Options of a loop. Zero in any field means its default. */
typedef struct {
    /** Give every call of the body exactly this many indices, counted from `begin`; the last may
     * get fewer. Each such call can go to another thread. Default: ranges are sized by how long the
     * body takes. */
    size_t grain;
    /** Stop when this group does. With a NULL pool, the loop runs in the group's pool. */
    filch_group *group;
    bool cancellable; /**< Stop early if the calling task is cancelled. */
    const char *name; /**< Shown in dumps and traces; not copied. */
} filch_for_options;

/** Options of a tiled loop. Zero in any field means its default. */
typedef struct {
    size_t tile_rows;    /**< The height of a tile. Default: chosen from the ranges. */
    size_t tile_columns; /**< Its width, likewise. Tiles at the far edges may be smaller. */
    filch_group *group;  /**< As in #filch_for_options. */
    bool cancellable;    /**< Stop early if the calling task is cancelled. */
    const char *name;    /**< Shown in dumps and traces; not copied. */
} filch_for_2d_options;

/** Does what `body(ctx, begin, end)` would, by calling it on ranges that hold each index once, in
 * any order and in parallel. Lack of memory cannot make it fail.
 * @return 0; `-EINVAL` for a NULL `body` or `begin` past `end`. */
FILCH_API int filch_for(filch_pool *pool, size_t begin, size_t end, filch_range_fn body, void *ctx);

/** Like filch_for(), with options.
 * @return Also `-ECANCELED`, the group's error, and `-EINVAL` for another pool's group. */
FILCH_API int filch_for_with(filch_pool *pool, size_t begin, size_t end, filch_range_fn body,
                             void *ctx, const filch_for_options *options);

/** As filch_for(), with at most `threads` calls of the body under way, each with its own `index`
 * below `threads`. It suits code that keeps state per thread in an array.
 * @return As filch_for(), and `-EINVAL` for no threads. */
FILCH_API int filch_for_indexed(filch_pool *pool, size_t begin, size_t end, unsigned threads,
                                void (*body)(void *ctx, unsigned index, size_t lo, size_t hi),
                                void *ctx);

/** Calls `body` once on each tile of a rectangle, in any order and in parallel.
 * @return As filch_for(). */
FILCH_API int filch_for_2d(filch_pool *pool, size_t row_begin, size_t row_end, size_t column_begin,
                           size_t column_end, filch_tile_fn body, void *ctx);

/** Like filch_for_2d(), with options.
 * @return As filch_for_with(), and `-EINVAL` if the options make more than `SIZE_MAX` tiles. */
FILCH_API int filch_for_2d_with(filch_pool *pool, size_t row_begin, size_t row_end,
                                size_t column_begin, size_t column_end, filch_tile_fn body,
                                void *ctx, const filch_for_2d_options *options);

/** @cond */
FILCH_API int filch_for_with_sized(filch_pool *pool, size_t begin, size_t end, filch_range_fn body,
                                   void *ctx, const filch_for_options *options, size_t size);
FILCH_API int filch_for_2d_with_sized(filch_pool *pool, size_t row_begin, size_t row_end,
                                      size_t column_begin, size_t column_end, filch_tile_fn body,
                                      void *ctx, const filch_for_2d_options *options, size_t size);
/* For C++, in a callback of an algorithm that may stop: stops it, and what is cancellable inside
 * it. */
FILCH_API void filch_impl_v2_break(void);
#define filch_for_with(...) filch_for_with_sized(__VA_ARGS__, sizeof(filch_for_options))
#define filch_for_2d_with(...) filch_for_2d_with_sized(__VA_ARGS__, sizeof(filch_for_2d_options))
/** @endcond */

#endif
