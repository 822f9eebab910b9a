/* Whom a searcher robs.
 *
 * Stolen work drags its data along, so a victim that shares the thief's last cache comes before any
 * that does not. Among equals the last victim comes first, which tends to give a repeated
 * computation the same parts on the same workers.
 *
 * In a crowd (policy/crowd.h), thieves that went by that rule would all meet at one victim, and
 * each look would cost every worker a cache miss. So there a thief starts at a random worker. Its
 * first look takes in those that share its cache, and each later one only the next few workers.
 *
 * Each stolen fork ends with threads waiting for each other, and a joiner can help only with what
 * it waits for. So a crowd does best with few steals of large forks. A thief that has found a fork
 * compares it with those of some other workers, near or not, and takes the one nearest the root of
 * its tree: that with the lowest level (queue/fork_stack.h).
 */
#ifndef FILCH_SCHEDULER_VICTIM_H
#define FILCH_SCHEDULER_VICTIM_H

#include "scheduler/worker.h"

enum reach {
    REACH_ALL,
    REACH_NEAR, /* the last victim with a long deque; those that share the cache; the next few */
    REACH_FEW   /* the next few, wherever they are */
};

/* A worker with a public fork, a loop or a queued task; NULL if there is none within reach. On the
 * way it asks for the forks that are private. */
struct worker *victim_choose(struct worker *thief, enum reach reach);

/* The worker's thread calls this when it wakes, since it may have been moved. */
static inline void victim_note_cache(struct worker *worker)
{
    unsigned cache = thread_cache();
    if (cache != atomic_load_explicit(&worker->cache, memory_order_relaxed))
        atomic_store_explicit(&worker->cache, cache, memory_order_relaxed);
}

#endif
