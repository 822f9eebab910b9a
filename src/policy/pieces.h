/* Policy: how much of a loop a thread takes at once.
 *
 * A piece that has begun cannot be divided, so pieces are sized by the clock. The first of a share
 * is one index, and each next one is what should take about two microseconds, or a small part of
 * the time worked so far. Slow iterations are thus taken one by one, and cheap ones cost a few
 * dozen calls however many they are.
 */
#ifndef FILCH_POLICY_PIECES_H
#define FILCH_POLICY_PIECES_H

#include "platform/platform.h"

enum {
    /* Long enough to hide a swap, a call and a look at the clock. Row: loop-gaps. */
    PIECE_TIME = 2 * MICROSECOND,
    /* Of the time worked, so that a body with a high cost per call is efficient. Row: loop-ramp. */
    PIECE_FRACTION = 32,
    /* Each piece restarts the processor's prefetching. So a loop that was even last time may begin
     * with pieces of this part of its time, up to a bound. Rows: frame, loop-alone. */
    TRUSTED_FRACTION = 4,
    LONGEST_TRUSTED_PIECE = 50 * MICROSECOND,
    /* From one piece to the next, since a cheap index says little about the others. */
    PIECE_GROWTH = 8,
    /* A first piece under this time does not contradict a memory of cheap indices. */
    QUICK_PROBE = 400,
    /* An index that takes this long may be part of a costly corner. */
    SLOW_INDEX = 8 * PIECE_TIME,
    /* Edges fall on multiples of this, so that pieces vectorise whole. Row: loop-gaps. */
    VECTOR = 16
};

/* Rounds the end of a piece of that length down, which leaves most of the piece. */
static inline uint32_t piece_edge(uint32_t edge, uint32_t length)
{
    return length >= 2 * VECTOR ? edge - edge % VECTOR : edge;
}

/* Pieces shrink towards the end of a share, so that threads finish together. */
static inline uint32_t piece_within(uint32_t left, uint32_t least, uint32_t most)
{
    if (left <= least + least / 2)
        return left;
    return left / 2 < least ? least : left / 2 < most ? left / 2 : most;
}

/* What one thread has learnt of one loop. */
struct pace {
    size_t least, most; /* indices in the next piece */
    size_t remembered;  /* what `least` was for this loop before, or 0 */
    int64_t trusted;    /* a piece may take this long, however little has been worked */
    int64_t worked;
    bool is_at_slow_index;
};

/* For a share of unknown cost. */
static inline void pace_restart(struct pace *pace, size_t remembered)
{
    pace->least = pace->most = 1;
    pace->remembered = remembered;
}

/* How many indices take `wanted`, if `count` took `taken`; at least 1. */
static inline size_t scale_piece(size_t count, int64_t taken, int64_t wanted)
{
    enum { PRECISION = 16 };
    if (count > SIZE_MAX / PIECE_GROWTH / PRECISION)
        return taken <= wanted ? count : count / 2;
    if (taken <= 0 || taken <= wanted / PIECE_GROWTH)
        return count * PIECE_GROWTH;
    size_t scaled = count * (size_t)(wanted * PRECISION / taken) / PRECISION;
    return scaled ? scaled : 1;
}

static inline void pace_note_piece(struct pace *pace, size_t count, int64_t taken)
{
    taken = taken > 0 ? taken : 0; /* the clock may jump */
    pace->worked += taken;
    pace->is_at_slow_index = count == 1 && taken > SLOW_INDEX;
    size_t remembered = pace->remembered;
    pace->remembered = 0;
    if (remembered && taken < QUICK_PROBE) {
        pace->least = pace->most = remembered;
        return;
    }
    int64_t longest = pace->worked / PIECE_FRACTION;
    longest = longest > pace->trusted ? longest : pace->trusted;
    pace->least = scale_piece(count, taken, PIECE_TIME);
    pace->most = longest > PIECE_TIME ? scale_piece(count, taken, longest) : pace->least;
}

#endif
