/* Searching: what a worker does between running out of work and parking.
 *
 * It looks at every queue, without writing, until its spin budget is spent; then it forces any fork
 * stack that may be hiding work, and gives up.
 *
 * Taking work costs its owner cache misses, which tiny work does not repay. So a searcher that
 * keeps finding crumbs waits to see whether a fork lasts before it steals it, and in the end takes
 * a nap. One that is keeping up with a flood of tiny tasks lets them gather for a moment, instead
 * of pulling each cache line away from the producer as it is being filled.
 */
#ifndef FILCH_SCHEDULER_SEARCH_H
#define FILCH_SCHEDULER_SEARCH_H

#include "scheduler/worker.h"

/* For a searcher. True if it found work, became busy and ran the first piece. False if it is still
 * a searcher, and should park. */
bool search_and_run(struct worker *worker);

/* After a search that failed: how long to nap, or 0 to park for good. */
int64_t search_nap_length(struct worker *worker);
void search_note_wake(struct worker *worker, int64_t slept);

#endif
