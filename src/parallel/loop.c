/* filch_for and its tiled form. */
#include "parallel/split.h"

static inline int run_loop(filch_pool *pool, size_t begin, size_t end, filch_range_fn body,
                           void *ctx, filch_for_options options, uintptr_t code)
{
    struct algorithm owner;
    int error =
        !body || begin > end ? -EINVAL : algorithm_open(&owner, pool, OPTIONS_OF(options, code));
    if (error)
        return error;
    return options.grain ? split_blocks(&owner, blocks_of(begin, end, options.grain), body, ctx)
                         : split_range(&owner, begin, end, body, ctx);
}

int filch_for(filch_pool *pool, size_t begin, size_t end, filch_range_fn body, void *ctx)
{
    return run_loop(pool, begin, end, body, ctx, (filch_for_options){}, (uintptr_t)body);
}

int filch_for_with_sized(filch_pool *pool, size_t begin, size_t end, filch_range_fn body, void *ctx,
                         const filch_for_options *options, size_t size)
{
    filch_for_options chosen;
    int error = read_options(&chosen, sizeof chosen, options, size);
    return error ? error : run_loop(pool, begin, end, body, ctx, chosen, (uintptr_t)body);
}

int(filch_for_with)(filch_pool *pool, size_t begin, size_t end, filch_range_fn body, void *ctx,
                    const filch_for_options *options)
{
    return filch_for_with_sized(pool, begin, end, body, ctx, options,
                                SIZE_THROUGH(filch_for_options, group));
}

typedef struct {
    blocks rows, columns;
    filch_tile_fn body;
    void *ctx;
} tiled_loop;

static void run_tiles(void *ctx, size_t lo, size_t hi)
{
    const tiled_loop *loop = ctx;
    size_t row = lo / loop->columns.count, column = lo % loop->columns.count;
    for (size_t i = lo; i < hi; i++) {
        loop->body(loop->ctx, block_start(&loop->rows, row), block_start(&loop->rows, row + 1),
                   block_start(&loop->columns, column), block_start(&loop->columns, column + 1));
        if (++column == loop->columns.count)
            column = 0, row++;
    }
}

static blocks cut_side(size_t begin, size_t end, size_t asked, size_t usual)
{
    return blocks_of(begin, end, asked ? asked : usual_tile_side(end - begin, usual));
}

static void shrink_tiles(blocks *side, const blocks *other_side)
{
    *side = blocks_of(side->begin, side->end,
                      shrunk_tile_side(side->end - side->begin, side->length, other_side->count));
}

int filch_for_2d_with_sized(filch_pool *pool, size_t row_begin, size_t row_end, size_t column_begin,
                            size_t column_end, filch_tile_fn body, void *ctx,
                            const filch_for_2d_options *options, size_t size)
{
    if (!body || row_begin > row_end || column_begin > column_end)
        return -EINVAL;
    filch_for_2d_options chosen;
    int error = read_options(&chosen, sizeof chosen, options, size);
    if (error)
        return error;

    tiled_loop loop = {cut_side(row_begin, row_end, chosen.tile_rows, USUAL_TILE_ROWS),
                       cut_side(column_begin, column_end, chosen.tile_columns, USUAL_TILE_COLUMNS),
                       body, ctx};
    if (row_begin < row_end && column_begin < column_end) {
        /* Rows first: long rows are what vectorises. */
        if (!chosen.tile_rows)
            shrink_tiles(&loop.rows, &loop.columns);
        if (!chosen.tile_columns)
            shrink_tiles(&loop.columns, &loop.rows);
    }
    size_t tiles;
    if (__builtin_mul_overflow(loop.rows.count, loop.columns.count, &tiles))
        return -EINVAL;
    return run_loop(pool, 0, tiles, run_tiles, &loop,
                    (filch_for_options){0, chosen.group, chosen.cancellable, chosen.name},
                    (uintptr_t)body);
}

int(filch_for_2d_with)(filch_pool *pool, size_t row_begin, size_t row_end, size_t column_begin,
                       size_t column_end, filch_tile_fn body, void *ctx,
                       const filch_for_2d_options *options)
{
    return filch_for_2d_with_sized(pool, row_begin, row_end, column_begin, column_end, body, ctx,
                                   options, SIZE_THROUGH(filch_for_2d_options, group));
}

int filch_for_2d(filch_pool *pool, size_t row_begin, size_t row_end, size_t column_begin,
                 size_t column_end, filch_tile_fn body, void *ctx)
{
    return filch_for_2d_with(pool, row_begin, row_end, column_begin, column_end, body, ctx,
                             nullptr);
}
