/* The helper's side of a loop.
 *
 * 1. It takes a free seat, if there is one.
 * 2. It makes *visits*. In each it takes a first piece from its own share or steals one, works
 *    until that share is spent, adds its units to a tally and wakes the owner. Meanwhile its seat
 *    looks like a fork that it has stolen, so the owner waits for it as a joiner does.
 * 3. It may *linger*: it keeps its seat and watches the board for the next loop. To the idle
 *    protocol it is still busy, so loops that follow each other write no word that all threads
 *    share. Other work is notified as if the helper were in a task, and the helper looks out for
 * it.
 * 4. It leaves its seat, and notifies the pool if a loop that needs seats still has units.
 */
#ifndef FILCH_SCHEDULER_LOOP_HELP_H
#define FILCH_SCHEDULER_LOOP_HELP_H

#include "scheduler/worker.h"

/* For a busy worker between tasks, with no deferred decrement. It leaves early for urgent work. */
void loop_help(struct worker *worker, struct board *board);
/* For a waiter: helps with that loop, and no later one. */
void loop_help_awaited(struct worker *worker, struct board *board, edition loop);

#endif
