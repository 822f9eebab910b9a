/* The sweeper: a thread that exists only while retired blocks are piling up (memory/blocks.h).
 *
 * Any user of liburcu in the process can hold up a grace period for as long as it likes. So neither
 * a worker nor the manager may be the one that waits, and a pool that stops leaves such a sweeper
 * behind, to end by itself without touching the pool again.
 */
#ifndef FILCH_POOL_SWEEPER_H
#define FILCH_POOL_SWEEPER_H

#include "sync/parker.h"

struct sweeper {
    struct sweep *sweep; /* NULL while there is no thread */
    pthread_t thread;
    struct parker rest;
    int64_t retry_at;
};

/* Both are for the manager. The first returns when to call again, at the latest. */
int64_t sweeper_service(filch_pool *pool, int64_t now);
void sweeper_stop(filch_pool *pool);

#endif
