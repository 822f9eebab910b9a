/* The sweeper: a thread that exists only while retired blocks are piling up.
 *
 * Any reader in the process, the host's included, can hold up a grace period for as long as it
 * likes. So neither a worker nor the manager may be the one that waits.
 */
#ifndef FILCH_POOL_SWEEPER_H
#define FILCH_POOL_SWEEPER_H

#include "sleep/parker.h"

struct sweeper {
    pthread_t thread;
    bool has_thread;
    _Atomic(bool) finished;
    struct parker rest;
    int64_t retry_at;
};

/* Returns when to call again, at the latest. */
int64_t sweeper_service(filch_pool *pool, int64_t now);
/* Once the manager has ended. */
void sweeper_stop(struct sweeper *sweeper);

#endif
