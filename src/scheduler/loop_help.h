/* The helper's side of a loop.
 *
 * A *visit* lasts from a first piece until the share that it came from is spent. After its last
 * visit a helper may *linger*: it keeps its seat and watches the board for the next loop. To the
 * idle protocol it is still busy, so loops that follow each other write no word that all threads
 * share. Other work is notified as if the helper were in a task, and the helper looks out for it.
 */
#ifndef FILCH_SCHEDULER_LOOP_HELP_H
#define FILCH_SCHEDULER_LOOP_HELP_H

#include "scheduler/worker.h"

/* For a busy worker between tasks, with no deferred decrement. It leaves early for urgent work. */
void loop_help(struct worker *worker, struct board *board);
/* For a waiter: helps with that loop, and no later one. */
void loop_help_awaited(struct worker *worker, struct board *board, edition loop);

#endif
