/* Searching: what a worker does between running out of work and parking.
 *
 * It looks at every queue, without writing, until its spin budget is spent. Then it forces any fork
 * stack that may be hiding work, and gives up. policy/stealing.h says when it holds back instead.
 * In a crowd, each look but the last takes in only a few other workers (scheduler/victim.h).
 */
#ifndef FILCH_SCHEDULER_SEARCH_H
#define FILCH_SCHEDULER_SEARCH_H

#include "scheduler/pick.h"
#include "scheduler/search_count.h"

/* For a busy worker that has found nothing to pick. Ending its busy period would write the count of
 * the group whose tasks it has run, as that group's producer does for each task. So in a crowd it
 * first tries for a moment to steal more. */
enum found search_before_flush(struct worker *worker, struct work *work);

/* For a searcher. With an entry or a fork it has become busy. Otherwise it is still a searcher, and
 * with nothing it should park. */
enum found search(struct worker *worker, struct work *work);
/* For a searcher that has come by work in another way. False if it may not become busy. */
bool search_stop(struct worker *worker);

/* After a search that failed: how long to nap, or 0 to park for good. */
int64_t search_nap_length(struct worker *worker);
void search_note_wake(struct worker *worker);

#endif
