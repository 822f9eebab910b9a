/* The range splitter, on which loops run unless their caller chooses the pieces.
 *
 * A thread walks through its range in pieces, and all that it has not begun is on offer as forks:
 * the far half first, so a thief takes much and keeps away. A range is cut only where a thief came
 * or a piece ended, so the same loop falls to the same threads each time.
 *
 * Pieces are sized by the clock. The first is one index, and each next one is what should take
 * about two microseconds, or a small share of the time walked so far. So slow iterations are
 * offered one by one, and cheap ones cost a few dozen calls however many they are.
 *
 * A range whose first eighth shows it to be shorter than a steal takes its forks back at once.
 *
 * The upper half is walked downwards. Both ends are then tried with one index, so a costly corner
 * never hides in a piece that was sized on cheap work, and two threads meet at a single border.
 */
#ifndef FILCH_PARALLEL_SPLIT_H
#define FILCH_PARALLEL_SPLIT_H

#include "parallel/options.h"

#include <filch/loop.h>

/* Calls `body` on pieces that cover [begin, end), until the algorithm stops. Returns
 * the job's status. */
int split_range(struct algorithm *owner, size_t begin, size_t end, filch_range_fn body, void *ctx);

/* The same, but a thread that gets no help goes through the whole range in order. */
int split_range_upwards(struct algorithm *owner, size_t begin, size_t end, filch_range_fn body,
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

#endif
