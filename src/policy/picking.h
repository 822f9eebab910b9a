/* Policy: whose turn it is, how many tasks to claim at once, and when to let a producer lead. */
#ifndef FILCH_POLICY_PICKING_H
#define FILCH_POLICY_PICKING_H

#include "platform/platform.h"

enum {
    /* These two give the shares that docs/guarantees.md promises. */
    PICKS_PER_TURN = 32,
    PICKS_PER_HIGH_SKIP = 8,
    /* A run of tasks from a contended lane grows while it takes less than this. Row: task-size. */
    RUN_TIME = 16 * MICROSECOND,
    /* Or less than this for each running thread, so that the lane sees as few claims however many
     * there are. Row: tasks-10us of filch-simulate. */
    RUN_TIME_PER_THREAD = 1 * MICROSECOND,
    LONGEST_RUN = 64,
    /* A group's waiter looks this far down its own deque before it scans the other places, for
     * tasks that the last one queued. Row: other-children. */
    NEWEST_SCANNED_FIRST = 16,
    /* Tasks this short, all from one lane, are a flood. Rows: submit, submit-options. */
    FLOOD_TASK_TIME = 250,
    FLOOD_DISTANCE = 128,
    FLOOD_CHECK_TIME = 1 * MICROSECOND,
    FLOOD_CHECK_TASKS = FLOOD_CHECK_TIME / FLOOD_TASK_TIME, /* that a flood adds meanwhile */
    FLOOD_GATHER_TIME = 10 * MICROSECOND
};

/* A consumer skips the cell of a fifo pool's producer that seems frozen, after so many pauses: time
 * enough for a few cache misses. The model checker sets this lower. */
#ifndef PATIENCE_WITH_PRODUCER
#define PATIENCE_WITH_PRODUCER 16
#endif

/* A place that the usual order of picks would starve. */
enum turn { TURN_NONE, TURN_LANES, TURN_LOW, TURN_OWN_OLDEST, TURN_OTHER_WORKER };

static inline enum turn turn_of_pick(unsigned pick)
{
    static const enum turn cycle[] = {TURN_LANES, TURN_LOW, TURN_LANES, TURN_OWN_OLDEST,
                                      TURN_LANES, TURN_LOW, TURN_LANES, TURN_OTHER_WORKER};
    return pick % PICKS_PER_TURN ? TURN_NONE : cycle[pick / PICKS_PER_TURN % 8];
}

static inline bool pick_skips_high(unsigned pick)
{
    return pick % PICKS_PER_HIGH_SKIP == 0;
}

struct run_history {
    unsigned length;
    int64_t claimed_at;
};

static inline unsigned next_run_length(struct run_history *history, int64_t now, int threads)
{
    int64_t took = now - history->claimed_at;
    if (took > RUN_TIME && took > (int64_t)threads * RUN_TIME_PER_THREAD)
        history->length /= 2;
    else if (history->length < LONGEST_RUN)
        history->length = history->length ? 2 * history->length : 1;
    history->claimed_at = now;
    return history->length;
}

/* Time spent winning the lane must not shorten the next run, or the race would feed itself. */
static inline void run_note_start(struct run_history *history, int64_t now)
{
    history->claimed_at = now;
}

/* Right behind a producer, a consumer pulls away each cache line while it is being filled, and both
 * slow to the pace of the transfers. So one that closes in on a flood lets it get ahead again. */
struct flood_history {
    uint32_t head_at_turn;
    bool is_steady;      /* since the last turn, nearly every task came from one lane */
    int64_t near_end_at; /* the last turn that found the producer close by */
};

/* Call at each turn, with the reader's place in its lane. */
static inline bool flood_note_turn(struct flood_history *history, uint32_t head)
{
    history->is_steady = head - history->head_at_turn >= PICKS_PER_TURN - 1;
    history->head_at_turn = head;
    return history->is_steady;
}

/* Call at a steady turn with the producer close by. True if the tasks are coming as a flood. */
static inline bool flood_is_close(struct flood_history *history, int64_t now)
{
    bool is_flood = now - history->near_end_at < (int64_t)PICKS_PER_TURN * FLOOD_TASK_TIME;
    history->near_end_at = is_flood ? 0 : now;
    return is_flood;
}

#endif
