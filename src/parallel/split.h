/* Ranges and blocks as the algorithms see them, on the loops of scheduler/loop.h. */
#ifndef FILCH_PARALLEL_SPLIT_H
#define FILCH_PARALLEL_SPLIT_H

#include "parallel/options.h"
#include "policy/blocks.h"

#include <filch/loop.h>

/* Calls `body` on pieces that cover [begin, end), until the algorithm stops. Returns its
 * status. */
int split_range(struct algorithm *owner, size_t begin, size_t end, filch_range_fn body, void *ctx);

/* The same for the blocks of a fold. In order, a thread that gets no help goes straight through. */
int split_values(struct algorithm *owner, size_t count, bool is_in_order, filch_range_fn body,
                 void *ctx);

/* A range cut into blocks of one length; the last may be shorter. */
typedef struct {
    size_t begin, end;
    size_t length;
    size_t count;
} blocks;

static inline blocks blocks_of(size_t begin, size_t end, size_t length)
{
    return (blocks){begin, end, length, divide_up(end - begin, length)};
}

/* Where a block starts; for `count`, where the last one ends. */
static inline size_t block_start(const blocks *cut, size_t index)
{
    return index < cut->count ? cut->begin + index * cut->length : cut->end;
}

/* As split_range, with one call for each block. Any block can go to another thread. */
int split_blocks(struct algorithm *owner, blocks cut, filch_range_fn body, void *ctx);

#endif
