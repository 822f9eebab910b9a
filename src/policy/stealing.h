/* Policy: when a steal is worth its cost.
 *
 * Taking work costs its owner cache misses, which tiny work does not repay. A steal is
 * *unprofitable* if it came too late, or if the busy period that it began was very short. After
 * each in a row a searcher holds back a little longer, and in the end it takes a nap (sync/idle.h).
 */
#ifndef FILCH_POLICY_STEALING_H
#define FILCH_POLICY_STEALING_H

#include "platform/platform.h"

enum {
    /* A busy period repays its steal if it lasts this long, and this many times as long as the
     * steal took. Rows: fork-chain, task-size. */
    SHORTEST_PROFITABLE_PERIOD = 1 * MICROSECOND,
    PROFITABLE_STEAL_MULTIPLE = 3,
    PATIENCE_PER_LOSS = 250,
    /* Rows: fork-chain, submit-inside. */
    LOSSES_BEFORE_NAP = 8,
    SHORTEST_NAP = 50 * MICROSECOND,
    NAP_DOUBLINGS = 3,
    /* Row: submit-inside. */
    MOST_STOLEN = 32,
    /* A search that passes this many producers with no work takes them off the list. A few are
     * left, since a busy producer is often empty for a moment. Row: gone-producers. */
    MOST_IDLE_PRODUCERS = 8
};

/* The model checker sets these two lower. */
#ifndef DEQUE_WIDEST_STEAL
/* What one compare-and-swap may take from a deque. Row: group of filch-simulate. */
#define DEQUE_WIDEST_STEAL MOST_STOLEN
/* A lone fork that comes back this often is no longer offered unasked. Row: fork-chain. */
#define FORK_TAKE_BACKS_BEFORE_DISARMING 32
#endif

/* Zeroed, it has seen no loss. */
struct steal_history {
    unsigned losses; /* unprofitable steals in a row */
    unsigned naps;   /* in a row */
};

static inline bool period_was_profitable(int64_t length, int64_t steal_time)
{
    return length >= SHORTEST_PROFITABLE_PERIOD && length >= PROFITABLE_STEAL_MULTIPLE * steal_time;
}

static inline void steal_note_loss(struct steal_history *history)
{
    history->losses += history->losses < LOSSES_BEFORE_NAP;
}

static inline void steal_note_profit(struct steal_history *history)
{
    *history = (struct steal_history){};
}

/* How long to hold back, and to see whether a fork lasts before taking it. */
static inline int64_t steal_patience(const struct steal_history *history)
{
    return (int64_t)history->losses * PATIENCE_PER_LOSS;
}

static inline bool steal_calls_for_nap(const struct steal_history *history)
{
    return history->losses == LOSSES_BEFORE_NAP;
}

/* Returns the length of the nap. */
static inline int64_t steal_note_nap(struct steal_history *history)
{
    unsigned doublings = history->naps;
    history->losses /= 2;
    history->naps += history->naps < NAP_DOUBLINGS;
    return (int64_t)SHORTEST_NAP << doublings;
}

/* The oldest forks are usually the largest, and each public one costs its owner a settle. Row: fib
 * of filch-simulate. */
static inline uint32_t forks_to_expose(uint32_t private_forks)
{
    return (private_forks + 3) / 4;
}

/* The *level* of a fork is counted along its path from the root, and the lowest is likely to be
 * the largest. Work that a function calls is taken to be smaller than the work that it has just
 * forked. Rows: fib of filch-simulate; its even trees do as well with equal steps. */
enum { LEVELS_PER_FORK = 1, LEVELS_PER_CALL = 2 };

static inline bool level_is_lower(uint32_t level, uint32_t other)
{
    return level - other > INT32_MAX;
}

static inline int64_t steal_batch(int64_t queued)
{
    return queued < 2 ? 1 : queued / 2 < MOST_STOLEN ? queued / 2 : MOST_STOLEN;
}

#endif
