/* Whom a searcher robs.
 *
 * Stolen work drags its data along, so a victim that shares the thief's last cache comes before any
 * that does not. Among equals the last victim comes first, which tends to give a repeated
 * computation the same parts on the same workers.
 */
#ifndef FILCH_SCHEDULER_VICTIM_H
#define FILCH_SCHEDULER_VICTIM_H

#include "scheduler/worker.h"

/* A worker with a public fork or a queued task; NULL if there is none. On the way it asks for the
 * forks that are private. */
struct worker *victim_choose(struct worker *thief);

/* The worker's thread calls this when it wakes, since it may have been moved. */
static inline void victim_note_cache(struct worker *worker)
{
    unsigned cache = thread_cache();
    if (cache != atomic_load_explicit(&worker->cache, memory_order_relaxed))
        atomic_store_explicit(&worker->cache, cache, memory_order_relaxed);
}

#endif
