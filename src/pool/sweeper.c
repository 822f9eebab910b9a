#include "pool/sweeper.h"

#include <stdio.h>

#include "pool/pool.h"

enum { SWEEP_INTERVAL = 5 * MILLISECOND, RETRY_INTERVAL = 100 * MILLISECOND };

static void *sweeper_run(void *arg)
{
    filch_pool *pool = arg;
    char name[32];
    snprintf(name, sizeof name, "%s-mem", pool->settings.name);
    thread_set_name(name);
    while (reclaim_sweep(&pool->scheduler.reclaim) &&
           !parker_wait(&pool->sweeper.rest, clock_now() + SWEEP_INTERVAL))
        continue;
    atomic_store_explicit(&pool->sweeper.finished, true, memory_order_relaxed);
    scheduler_ring_manager(&pool->scheduler);
    return NULL;
}

int64_t sweeper_service(filch_pool *pool, int64_t now)
{
    struct sweeper *sweeper = &pool->sweeper;
    if (sweeper->has_thread && atomic_load_explicit(&sweeper->finished, memory_order_relaxed)) {
        pthread_join(sweeper->thread, NULL);
        sweeper->has_thread = false;
    }
    if (sweeper->has_thread || !reclaim_wants_sweep(&pool->scheduler.reclaim))
        return FILCH_FOREVER;
    if (now >= sweeper->retry_at) {
        atomic_store_explicit(&sweeper->finished, false, memory_order_relaxed);
        sweeper->has_thread = thread_start(&sweeper->thread, pool->settings.config.stack_size,
                                           sweeper_run, pool) == 0;
        if (sweeper->has_thread)
            return FILCH_FOREVER;
        sweeper->retry_at = now + RETRY_INTERVAL;
    }
    return sweeper->retry_at;
}

void sweeper_stop(struct sweeper *sweeper)
{
    if (!sweeper->has_thread)
        return;
    parker_release(&sweeper->rest);
    pthread_join(sweeper->thread, NULL);
}
