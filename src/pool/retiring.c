/* Retiring worker threads, and joining them at the end; see pool/threads.h. */
#include "policy/threads.h"
#include "pool/thread_table.h"
#include "scheduler/events.h"

/* False if it had ended already. */
static bool end_tenure(struct pool_worker *worker, enum tenure how)
{
    int serves = THREAD_SERVES;
    /* Hands a dismissed thread its predecessor; pairs with itself. */
    return atomic_compare_exchange_strong_explicit(&worker->tenure, &serves, (int)how,
                                                   memory_order_acq_rel, memory_order_acquire);
}

void threads_leave(struct pool_worker *self)
{
    struct scheduler *scheduler = self->worker.scheduler;
    if (end_tenure(self, THREAD_HAS_QUIT))
        return;
    bool must_join = self->must_join;
    pthread_t predecessor = self->predecessor;
    annotate_release(self);
    /* Hands the worker on to its next thread; pairs with the acquire in threads_count_finished. */
    atomic_store_explicit(&self->has_finished, true, memory_order_release);
    scheduler_wake_manager(scheduler);
    if (must_join)
        thread_join(predecessor);
}

void threads_count_finished(filch_pool *pool)
{
    struct threads *threads = &pool->threads;
    for (unsigned i = 0; threads->leaving && i < worker_count(pool); i++) {
        struct pool_worker *worker = pool_worker_at(pool, i);
        /* Pairs with the release in threads_leave. */
        if (!worker->has_thread ||
            !atomic_load_explicit(&worker->has_finished, memory_order_acquire))
            continue;
        annotate_acquire(worker);
        worker->has_thread = false;
        threads->first_free = i < threads->first_free ? i : threads->first_free;
        threads->leaving--;
        counter_add(&counts_of(pool)->retired, 1);
        atomic_fetch_sub_explicit(&counts_of(pool)->alive, 1, memory_order_relaxed);
    }
}

static unsigned staying(filch_pool *pool)
{
    return load(&counts_of(pool)->alive) - pool->threads.leaving;
}

/* Workers beyond the default cap may be needed again, and retire when their time is up. */
static bool is_over_hard_cap(filch_pool *pool)
{
    return staying(pool) > load(&counts_of(pool)->max_workers) &&
           !(idle_read(&pool_scheduler(pool)->idle) & IDLE_ELASTIC);
}

static void dismiss(struct threads *threads, struct pool_worker *worker)
{
    worker->must_join = threads->has_unjoined;
    worker->predecessor = threads->unjoined;
    if (!end_tenure(worker, THREAD_IS_DISMISSED))
        return;
    threads->has_unjoined = true;
    threads->unjoined = worker->thread;
    threads->unjoined_since = clock_now();
    threads->leaving++;
    record_decision(&worker->worker, EVENT_RETIRE, 0);
    parker_release(&worker->worker.parker);
}

/* Dismisses the parked workers whose time is up, and returns when the next one's will be. */
static int64_t dismiss_expired(filch_pool *pool, int64_t now)
{
    int64_t timeout = (int64_t)pool->settings.config.idle_timeout_ms * MILLISECOND;
    int64_t next = FILCH_FOREVER;
    for (unsigned i = worker_count(pool);
         i-- > 0 && staying(pool) > load(&counts_of(pool)->min_workers);) {
        struct pool_worker *candidate = pool_worker_at(pool, i);
        if (!candidate->has_thread || worker_activity(&candidate->worker) != WORKER_PARKED ||
            is_dismissed(candidate))
            continue;
        int64_t expiry =
            atomic_load_explicit(&candidate->worker.parked_at, memory_order_relaxed) + timeout;
        if (expiry > now && !is_over_hard_cap(pool))
            next = time_min(next, expiry);
        else if (idle_claim(&pool_scheduler(pool)->idle, i))
            dismiss(&pool->threads, candidate);
    }
    return next;
}

/* While no parked worker's time is known, the next worker to park wakes the manager:
 *
 *     manager                        worker
 *     1. set `wants_park_notice`     1. become PARKED
 *     2. full fence                  2. full fence
 *     3. look for parked workers     3. wake the manager if it is set
 */
static int64_t shrink(filch_pool *pool, int64_t now)
{
    struct threads *threads = &pool->threads;
    const struct thread_counts *counts = counts_of(pool);
    if (staying(pool) <= load(&counts->min_workers)) {
        threads->retire_at = 0;
        return FILCH_FOREVER;
    }
    bool was_noticed = threads->retire_at == FILCH_FOREVER &&
                       !atomic_load_explicit(&threads->wants_park_notice, memory_order_relaxed);
    if (now < threads->retire_at && !was_noticed && !is_over_hard_cap(pool))
        return threads->retire_at;

    atomic_store_explicit(&threads->wants_park_notice, true, memory_order_relaxed);
    fence_full();
    threads->retire_at = dismiss_expired(pool, now);
    bool is_at_min = staying(pool) <= load(&counts->min_workers);
    if (is_at_min || (threads->retire_at != FILCH_FOREVER && !is_over_hard_cap(pool)))
        atomic_store_explicit(&threads->wants_park_notice, false, memory_order_relaxed);
    return is_at_min ? FILCH_FOREVER : threads->retire_at;
}

/* A thread that has ended keeps its stack until it is joined. Nothing signals that it has. */
static int64_t join_last_retired(struct threads *threads, int64_t now)
{
    int error = threads->has_unjoined ? thread_try_join(threads->unjoined) : 0;
    threads->has_unjoined = error != 0;
    return error == -EBUSY ? next_join_attempt(threads->unjoined_since, now) : FILCH_FOREVER;
}

int64_t threads_retire(filch_pool *pool, int64_t now)
{
    int64_t next = pool->threads.may_have_refusals ? FILCH_FOREVER : shrink(pool, now);
    return time_min(next, join_last_retired(&pool->threads, now));
}

void threads_wake_all(filch_pool *pool)
{
    for (unsigned i = 0; i < worker_count(pool); i++)
        parker_release(&pool_worker_at(pool, i)->worker.parker);
}

void threads_join_all(filch_pool *pool)
{
    threads_wake_all(pool);
    while (!threads_are_settled(pool))
        parker_wait(&pool_scheduler(pool)->manager, FILCH_FOREVER);
    for (unsigned i = 0; i < worker_count(pool); i++) {
        struct pool_worker *worker = pool_worker_at(pool, i);
        if (worker->has_thread && !worker->was_refused && !is_dismissed(worker))
            thread_join(worker->thread);
    }
    if (pool->threads.has_unjoined)
        thread_join(pool->threads.unjoined);
    atomic_store_explicit(&counts_of(pool)->alive, 0, memory_order_relaxed);
}
