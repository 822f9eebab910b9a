/* When a searcher is counted as one in the idle word.
 *
 * Every task reads that word, so a crowd (policy/crowd.h) must not write it twice for each steal.
 * There a searcher may stay *uncounted*: to sync/idle.h it is a busy thread in a short task, and
 * that protocol needs no change.
 * 1. Nobody relies on an uncounted searcher. Whoever queues work sees a counted one, or wakes a
 *    worker, or sets BACKLOG.
 * 2. It takes work as a busy worker does, when the pool has no surplus.
 * 3. It is counted before it parks, so it leaves as any searcher does, and looks again if it is the
 *    last.
 * So that step 1 seldom wakes anybody, a searcher is counted from the start if it is the only one
 * and a permit is free.
 */
#ifndef FILCH_SCHEDULER_SEARCH_COUNT_H
#define FILCH_SCHEDULER_SEARCH_COUNT_H

#include "scheduler/worker.h"

static inline void search_be_counted(struct worker *worker)
{
    if (!worker->local.searcher.is_counted)
        idle_begin_search(&worker->scheduler->idle);
    worker->local.searcher.is_counted = true;
}

/* For a worker that has ended its busy period. It ends with a full fence. */
static inline void search_begin(struct worker *worker)
{
    uint64_t word = idle_read(&worker->scheduler->idle);
    assert(!worker->local.searcher.is_counted);
    if (!is_crowd(idle_running(word)) || idle_has_surplus(word) ||
        (!idle_searching(word) && idle_running(word) < idle_limit(word)))
        search_be_counted(worker);
    else /* Orders the worker's counts before quiescence_check; pairs with that in waiter_add. */
        fence_full();
}

/* As idle_end_search. The worker is uncounted if this is true, and counted if not. */
static inline bool search_end(struct worker *worker, bool *look_again)
{
    struct idle *idle = &worker->scheduler->idle;
    *look_again = false;
    if (!worker->local.searcher.is_counted && !idle_has_surplus(idle_read(idle)))
        return true;
    search_be_counted(worker);
    worker->local.searcher.is_counted = !idle_end_search(idle, look_again);
    return !worker->local.searcher.is_counted;
}

#endif
