/* Searching: what a worker does between running out of work and parking.
 *
 * 1. It looks for work without taking any: in its own deque, the lanes and the mailbox, and then
 *    at other workers (scheduler/victim.h), whom it asks to expose their private forks.
 * 2. If it sees some, it stops being a searcher and then tries to take it. If it was the last
 *    searcher, it looks at every queue again (sync/idle.h). If it misses, it goes on searching.
 * 3. It repeats those steps until its spin budget is spent. In a crowd (policy/crowd.h), only the
 *    last look takes in every worker.
 * 4. It forces the stacks that may still hide forks (scheduler/forks.h), and if it did, looks once
 *    more. Then it gives up.
 *
 * It gives up early if the pool has a surplus of busy threads, or if its steals have not been
 * paying (policy/stealing.h). That strands no work, since the last searcher to park looks again.
 */
#ifndef FILCH_SCHEDULER_SEARCH_H
#define FILCH_SCHEDULER_SEARCH_H

#include "scheduler/pick.h"
#include "scheduler/search_count.h"

/* For a busy worker that has found nothing to pick. Before it searches, it must flush its deferred
 * decrements to their group's count (task/group.h), a cache line that the group's submitter writes
 * for each task. So in a crowd it first tries for a moment to steal another task. */
enum found search_before_flush(struct worker *worker, struct work *work);

/* For a searcher. With an entry, a fork or a loop it has become busy. Otherwise it is still a
 * searcher, and with nothing it should park. */
enum found search(struct worker *worker, struct work *work);
/* For a searcher that has come by work in another way. False if it may not become busy. */
bool search_stop(struct worker *worker);

/* After a search that failed: how long to nap, or 0 to park for good. */
int64_t search_nap_length(struct worker *worker);
void search_note_wake(struct worker *worker);

#endif
