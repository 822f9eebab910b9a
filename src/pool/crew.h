/* The crew: the pool's worker threads. Only the manager starts, retires and joins them, so the
 * bounds hold exactly; before it starts and after it ends, whoever creates or destroys the pool
 * does.
 */
#ifndef FILCH_POOL_CREW_H
#define FILCH_POOL_CREW_H

#include "base/counter.h"
#include "platform/platform.h"
#include "queue/roster.h"
#include "scheduler/thread.h"

struct crew {
    struct roster members; /* those without a thread are reused */
    _Atomic(unsigned) alive;
    struct counter started, retired;

    unsigned leaving;  /* dismissed, and not yet joined */
    int64_t retire_at; /* when the next parked worker's time is up */
    int64_t retry_at;  /* after a thread was refused */
    unsigned failures; /* in a row */
    struct chores chores;
};

/* Starts the first `min_workers`. On failure the rest must still be joined and freed. */
int crew_start(filch_pool *pool);
/* Returns when to call again, at the latest. */
int64_t crew_service(filch_pool *pool, int64_t now);
/* Once the pool is stopping and the manager has ended. */
void crew_join_and_free(filch_pool *pool);

#endif
