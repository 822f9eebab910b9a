/* What reduce and scan share: blocks, each folded into a value of its own.
 *
 * Which thread folds a block is left to timing, but the blocks and the order in which their values
 * are combined are not. Only `adaptive` lets one value stand for a whole piece of the loop.
 */
#ifndef FILCH_PARALLEL_FOLD_H
#define FILCH_PARALLEL_FOLD_H

#include "parallel/split.h"

#include <filch/reduce.h>

#include <string.h>

enum { FOLD_INLINE_BYTES = 2304, FOLD_SPARE_VALUES = 2 };

typedef struct {
    void *result; /* the identity, until the very end */
    size_t size;
    filch_fold_fn fold;
    filch_combine_fn combine;
    void *ctx;
} operation;

typedef struct {
    operation op;
    filch_reduce_options options;
    struct algorithm owner;
    blocks cut;

    /* Room for a window of blocks, which are counted from `first`. */
    size_t first;
    char *values; /* the spare ones, then one per block */
    /* For a block with a live value, the first block past those that it stands for; otherwise 0.
     * NULL if each value stands for one block and needs no drop. */
    size_t *reach;
    size_t bytes;
    alignas(CACHE_LINE) char inline_room[FOLD_INLINE_BYTES];
} folder;

/* Checks the arguments and chooses the blocks. */
int folder_open(folder *folds, filch_pool *pool, size_t begin, size_t end, operation op,
                const filch_reduce_options *options, size_t options_size);

int folder_reserve(folder *folds, size_t window);
void folder_release(folder *folds);

/* Call this before each pass of fold_blocks. */
void folder_clear(folder *folds, size_t window);

/* A filch_range_fn, on a folder, that folds blocks of the window. */
void fold_blocks(void *ctx, size_t lo, size_t hi);

/* Drops the live values among the first `window` blocks, after the algorithm has stopped. */
void folder_abandon(folder *folds, size_t window);

static inline size_t reach_of(const folder *folds, size_t block)
{
    return folds->reach ? folds->reach[block] : block + 1;
}

static inline void *spare_value(const folder *folds, size_t index)
{
    return folds->values + index * folds->op.size;
}

static inline void *block_value(const folder *folds, size_t block)
{
    return spare_value(folds, FOLD_SPARE_VALUES + block);
}

static inline void fold_with(const folder *folds, filch_fold_fn fn, void *value, size_t lo,
                             size_t hi)
{
    fn(folds->op.ctx, value, block_start(&folds->cut, folds->first + lo),
       block_start(&folds->cut, folds->first + hi));
}

/* Such values share cache lines, so threads work on them on their own stacks. */
static inline bool values_are_small_bytes(const folder *folds)
{
    return folds->op.size <= CACHE_LINE && !folds->options.copy && !folds->options.drop;
}

static inline void value_copy(const folder *folds, void *to, const void *from)
{
    if (folds->options.copy)
        folds->options.copy(folds->op.ctx, to, from);
    else if (folds->op.size == sizeof(uint64_t)) /* the usual size needs no call */
        memcpy(to, from, sizeof(uint64_t));
    else
        memcpy(to, from, folds->op.size);
}

static inline void value_drop(const folder *folds, void *value)
{
    if (folds->options.drop)
        folds->options.drop(folds->op.ctx, value);
}

static inline void value_absorb(const folder *folds, void *left, void *right)
{
    folds->op.combine(folds->op.ctx, left, right);
    value_drop(folds, right);
}

#endif
