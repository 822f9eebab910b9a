/* Boards: where a worker posts its loops.
 *
 * A worker has a chain of them, and uses one for each level of nesting. They last as long as the
 * pool, so any thread may look at one at any time. To the idle protocol a loop with units left is
 * queued work of its owner, and is notified as a fork is.
 *
 * A loop that is expected to end before a parked worker could arrive is *deferred*: its owner wakes
 * no worker, unless it finds between pieces that the loop is slow after all. One piece may take any
 * time, so the manager also *watches* the pool: at intervals it looks at every open loop, and
 * notifies if one outlasts a wake-up. Each deferred loop sets the watch to WANTED, and the
 * manager's next look sets it to ON. After a while with no such loop, the manager stops:
 *
 *     owner                          manager, as it stops watching
 *     1. open the loop               1. change the watch from ON to OFF
 *     2. full fence                  2. full fence
 *     3. set the watch to WANTED,    3. look at every open loop
 *        and wake the manager if it was OFF
 *
 * If the owner's step 3 comes before the manager's step 1, that fails and the watch goes on. If it
 * comes after, the owner wakes the manager. So the manager looks at least once after each deferred
 * loop has been opened.
 *
 * A loop that takes every permit would also wake the manager, to monitor it (sync/idle.h), and the
 * manager would take a CPU from it. So a short loop sets the watch to WANTED even if it is not
 * deferred. Whoever then sets MONITORED, and after a fence finds the watch WANTED, wakes nobody:
 * the manager is due to change the watch, and reads the idle word after that.
 */
#ifndef FILCH_SCHEDULER_BOARD_H
#define FILCH_SCHEDULER_BOARD_H

#include "policy/loops.h"
#include "queue/shares.h"

struct worker;

enum watch { WATCH_OFF, WATCH_ON, WATCH_WANTED };

struct board {
    struct shares shares;

    /* Read by searchers and waiters. */
    alignas(CACHE_LINE) struct worker *owner;
    _Atomic(struct board *) inner;
    _Atomic(const filch_impl_slot *) within; /* the stolen fork or visit that its owner is in */

    /* The owner's. */
    alignas(CACHE_LINE) struct board *outer;
    bool had_help;
    int64_t signals_read_at;
    struct loop_history history;

    struct seat seats[];
};

/* Zeroed, it has none. */
struct boards {
    alignas(CACHE_LINE) _Atomic(unsigned) open; /* these come first in the chain */
    _Atomic(struct board *) first;
};

static inline unsigned boards_open(const struct boards *boards)
{
    return atomic_load_explicit(&boards->open, memory_order_relaxed);
}

/* For the owner: the board for its next loop, with at least that many seats; NULL if there is no
 * memory. Others look at it from board_post until board_withdraw. */
struct board *board_prepare(struct worker *owner, unsigned seats);
void board_post(struct board *board);
void board_withdraw(struct board *board);
void boards_destroy(struct worker *owner);

struct board *boards_search(const struct boards *boards, const struct board *except);

/* The outermost board with work that another thread could take; NULL if there is none. */
static inline struct board *board_on_offer(const struct boards *boards)
{
    return unlikely(boards_open(boards)) ? boards_search(boards, nullptr) : nullptr;
}

/* Watches the loops that are open now. True if one still has such work at the deadline. */
bool boards_offer_work_until(const struct boards *boards, int64_t deadline);

struct table;

/* The same among the loops that the thief of `awaited` has begun in it, with the loop's edition.
 * Whoever waits for that slot may help with those. */
struct board *board_within(const struct table *workers, const filch_impl_slot *awaited,
                           edition *loop);

/* How many of the board's seats may be used in that loop. */
unsigned board_seats(const struct board *board, edition loop);

#endif
