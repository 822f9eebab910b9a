/* Policy: how a range is cut into blocks, and a rectangle into tiles, if the program does not say.
 */
#ifndef FILCH_POLICY_BLOCKS_H
#define FILCH_POLICY_BLOCKS_H

#include "base/sizes.h"

/* These decide the bits of floating-point results, so none depends on the machine. */
enum {
    /* Even a short range gets a few, in case its elements are slow. Each costs a few nanoseconds,
     * so there are more only where they can be of some length. Rows: reduce, also simulated. */
    FEW_BLOCKS = 16,
    SHORT_BLOCK = 64,
    /* From this length on, a range has a block for each CPU of a large machine. */
    WIDE_RANGE = 8192,
    ENOUGH_BLOCKS = 256,
    MANY_BLOCKS = 4096,
    CHEAP_BLOCK = 4096,       /* indices that hide a block's cost, however cheap they are */
    SMALL_VALUE_BYTES = 8192, /* of all the blocks of a short range */
    VALUE_BYTES = 1024 * 1024 /* and of a long one */
};

/* For a reduce or a scan whose values have that size. */
static inline size_t usual_block_length(size_t count, size_t size)
{
    size_t wanted = count < WIDE_RANGE ? count / SHORT_BLOCK : ENOUGH_BLOCKS;
    size_t fewest = larger(FEW_BLOCKS, smaller(wanted, SMALL_VALUE_BYTES / size));
    size_t most = larger(fewest, smaller(MANY_BLOCKS, VALUE_BYTES / size));
    size_t length = CHEAP_BLOCK;
    while (count / length > smaller(most, length / 8))
        length *= 2;
    return larger(1, smaller(length, divide_up(count, fewest)));
}

/* Nanoseconds for a helper to fetch the state of a fold, and its owner the values. Row: reduce. */
enum { FOLD_SHARING_COST = 2000 };

/* The blocks that a scan takes through both passes while they are in the cache. This saves
 * memory traffic, which takes more than two CPUs to show. */
static inline size_t scan_window_blocks(size_t block_length, size_t threads)
{
    enum { INDICES_PER_THREAD = 512 * 1024, BLOCKS_PER_THREAD = 64 };
    return threads * larger(BLOCKS_PER_THREAD, INDICES_PER_THREAD / block_length);
}

enum {
    USUAL_TILE_ROWS = 32, /* with the width, a tile of doubles fills half a usual L2 cache */
    USUAL_TILE_COLUMNS = 1024,
    MOST_TILES_PER_SIDE = 1024,
    ENOUGH_TILES = 256
};

static inline size_t usual_tile_side(size_t side, size_t usual)
{
    return larger(usual, divide_up(side, MOST_TILES_PER_SIDE));
}

/* A small rectangle may hold slow cells, so its tiles shrink until there are enough to share. */
static inline size_t shrunk_tile_side(size_t side, size_t length, size_t tiles_on_other_side)
{
    while (length > 1 && divide_up(side, length) < divide_up(ENOUGH_TILES, tiles_on_other_side))
        length /= 2;
    return length;
}

#endif
