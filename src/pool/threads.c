#include "pool/threads.h"

#include <stdio.h>

#include "policy/threads.h"
#include "pool/pool.h"
#include "scheduler/events.h"
#include "scheduler/notify.h"
#include "scheduler/thread.h"

static struct thread_counts *counts_of(filch_pool *pool)
{
    return &pool_scheduler(pool)->threads;
}

static unsigned load(const _Atomic(unsigned) *number)
{
    return atomic_load_explicit(number, memory_order_relaxed);
}

static unsigned worker_count(filch_pool *pool)
{
    return table_count(&pool_scheduler(pool)->workers);
}

static struct pool_worker *pool_worker_at(filch_pool *pool, unsigned index)
{
    return pool_worker_of(worker_at(pool_scheduler(pool), index));
}

void name_thread(const filch_pool *pool, const char *suffix)
{
    char name[32];
    snprintf(name, sizeof name, "%s-%s", pool->settings.name, suffix);
    thread_set_name(name);
}

/* False if it had ended already. */
static bool end_tenure(struct pool_worker *worker, enum tenure how)
{
    int serves = THREAD_SERVES;
    /* Hands a dismissed thread its predecessor; pairs with itself. */
    return atomic_compare_exchange_strong_explicit(&worker->tenure, &serves, (int)how,
                                                   memory_order_acq_rel, memory_order_acquire);
}

static void *run_worker(void *arg)
{
    struct pool_worker *self = arg;
    struct scheduler *scheduler = self->worker.scheduler;
    filch_pool *pool = pool_of(scheduler);
    char number[16];
    snprintf(number, sizeof number, "%u", self->worker.number);
    name_thread(pool, number);
    this_thread.own_pool = scheduler;
    /* The default pool's first workers are started by whichever thread first used it. */
    if (atomic_load_explicit(&pool->sizing.process_is_wider, memory_order_relaxed) ||
        (pool->is_default && self->worker.number < load(&scheduler->threads.min_workers)))
        thread_join_process();
    if (pool->settings.config.pin_workers)
        thread_pin(self->worker.number);
    worker_serve(self);
    reclaim_release_thread();

    if (end_tenure(self, THREAD_HAS_QUIT))
        return nullptr;
    bool must_join = self->must_join;
    pthread_t predecessor = self->predecessor;
    annotate_release(self);
    /* Hands the worker on to its next thread; pairs with the acquire in count_finished_threads. */
    atomic_store_explicit(&self->has_finished, true, memory_order_release);
    scheduler_wake_manager(scheduler);
    if (must_join)
        thread_join(predecessor);
    return nullptr;
}

/* A worker with no thread; NULL if there is no memory for one. */
static struct pool_worker *free_worker(filch_pool *pool)
{
    struct threads *threads = &pool->threads;
    struct scheduler *scheduler = pool_scheduler(pool);
    for (; threads->first_free < worker_count(pool); threads->first_free++) {
        struct pool_worker *candidate = pool_worker_at(pool, threads->first_free);
        if (!candidate->worker.is_caller && !candidate->has_thread &&
            candidate != threads->borrowed)
            return candidate;
    }
    if (!threads->unused_producer && !(threads->unused_producer = producer_create(scheduler)))
        return nullptr;
    struct worker *worker = worker_create(scheduler, threads->unused_producer, false);
    if (worker)
        threads->unused_producer = nullptr;
    return pool_worker_of(worker);
}

/* The worker is born parked, and in no set. */
static int start_thread(filch_pool *pool, bool is_newcomer, struct pool_worker **started)
{
    struct pool_worker *chosen = *started = free_worker(pool);
    if (!chosen)
        return -ENOMEM;
    struct worker *worker = &chosen->worker;
    atomic_store_explicit(&chosen->has_finished, false, memory_order_relaxed);
    atomic_store_explicit(&chosen->tenure, THREAD_SERVES, memory_order_relaxed);
    atomic_store_explicit(&worker->parked_at, clock_now(), memory_order_relaxed);
    chosen->is_newcomer = is_newcomer;
    worker_set_activity(worker, WORKER_PARKED);
    int error = thread_start(&chosen->thread, pool->settings.config.stack_size, run_worker, chosen);
    record_decision(worker, error ? EVENT_SPAWN_FAILED : EVENT_SPAWN, error);
    if (error) {
        worker_set_activity(worker, WORKER_ABSENT);
        return error;
    }
    chosen->has_thread = true;
    atomic_fetch_add_explicit(&counts_of(pool)->alive, 1, memory_order_relaxed);
    counter_add(&counts_of(pool)->started, 1);
    pool->threads.retire_at = 0;
    return 0;
}

static int start_spare_worker(filch_pool *pool)
{
    struct threads *threads = &pool->threads;
    struct pool_worker *started;
    if (!pool->settings.config.on_worker_start) {
        int error = start_thread(pool, false, &started);
        if (!error)
            list_new_worker(&started->worker);
        return error;
    }
    unsigned before = atomic_fetch_add_explicit(&threads->newcomers, 1, memory_order_relaxed);
    int error = start_thread(pool, true, &started);
    if (error)
        atomic_fetch_sub_explicit(&threads->newcomers, 1, memory_order_relaxed);
    else
        threads->newcomers_due =
            clock_now() +
            newcomer_patience(before + 1, load(&pool_scheduler(pool)->idle.vacancies));
    return error;
}

int threads_start(filch_pool *pool)
{
    /* With one worker in hand, there is always a way to run an accepted task. */
    int error = free_worker(pool) ? 0 : -ENOMEM;
    while (!error && load(&counts_of(pool)->alive) < load(&counts_of(pool)->min_workers))
        error = start_spare_worker(pool);
    return error;
}

static bool is_under_cap(filch_pool *pool)
{
    return load(&counts_of(pool)->alive) < load(&counts_of(pool)->max_workers);
}

struct pool_worker *threads_grant_extra(filch_pool *pool, enum urgency urgency)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    /* The default cap is overdrawn, which makes the next worker to finish a task park. */
    bool may_overdraw = (idle_read(&scheduler->idle) & IDLE_ELASTIC) &&
                        load(&counts_of(pool)->alive) < FILCH_MAX_WORKERS;
    if (may_overdraw)
        idle_resize(&scheduler->idle, 0, -1);
    else if (!idle_take_spares(&scheduler->idle, 1))
        return nullptr;
    int index = idle_claim_any(&scheduler->idle);
    struct pool_worker *chosen = index < 0 ? nullptr : pool_worker_at(pool, (unsigned)index);
    if (!chosen && (!(may_overdraw || is_under_cap(pool)) || start_thread(pool, false, &chosen))) {
        idle_resize(&scheduler->idle, 0, 1);
        look_again(scheduler);
        return nullptr;
    }
    chosen->urgency = urgency;
    atomic_store_explicit(&chosen->worker.status.permit, PERMIT_EXTRA, memory_order_relaxed);
    record_decision(&chosen->worker, EVENT_EXTRA_PERMIT, urgency);
    parker_release(&chosen->worker.parker);
    review_left_work(scheduler);
    if (may_overdraw)
        look_again(scheduler);
    return chosen;
}

static void count_finished_threads(filch_pool *pool)
{
    struct threads *threads = &pool->threads;
    for (unsigned i = 0; threads->leaving && i < worker_count(pool); i++) {
        struct pool_worker *worker = pool_worker_at(pool, i);
        /* Pairs with the release in run_worker. */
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

static bool needs_worker(filch_pool *pool, int64_t now)
{
    unsigned expected = now < pool->threads.newcomers_due ? load(&pool->threads.newcomers) : 0;
    return is_under_cap(pool) &&
           (load(&counts_of(pool)->alive) < load(&counts_of(pool)->min_workers) ||
            load(&pool_scheduler(pool)->idle.vacancies) > expected);
}

/* The cap has been lowered since a searcher was promised a thread. While it stays counted, others
 * leave work to it. */
static void withdraw_surplus_vacancies(struct scheduler *scheduler)
{
    while (idle_spare(idle_read(&scheduler->idle)) < 0 && idle_take_vacancy(&scheduler->idle)) {
        bool is_napping = false, must_look;
        idle_park(&scheduler->idle, &is_napping, &must_look);
        review_left_work(scheduler);
        if (must_look)
            look_again(scheduler);
    }
}

bool threads_start_needed(filch_pool *pool, int64_t now)
{
    struct threads *threads = &pool->threads;
    struct scheduler *scheduler = pool_scheduler(pool);
    fill_vacancies(scheduler);
    withdraw_surplus_vacancies(scheduler);
    while (needs_worker(pool, now) && now >= threads->retry_at) {
        if (start_spare_worker(pool) == 0)
            threads->refusals = 0;
        else
            threads->retry_at = now + spawn_retry_delay(threads->refusals++);
    }
    bool is_short = threads->refusals && needs_worker(pool, now);
    if (is_short != atomic_load_explicit(&scheduler->short_of_threads, memory_order_relaxed)) {
        atomic_store_explicit(&scheduler->short_of_threads, is_short, memory_order_relaxed);
        /* Orders the flag before the review; pairs with the fence in may_leave_work. */
        fence_full();
        review_left_work(scheduler);
    }
    return !is_short;
}

static int64_t grow(filch_pool *pool, int64_t now)
{
    struct threads *threads = &pool->threads;
    if (threads_start_needed(pool, now))
        return needs_worker(pool, FILCH_FOREVER) && now < threads->newcomers_due
                   ? threads->newcomers_due
                   : FILCH_FOREVER;
    if (threads->refusals < REFUSALS_BEFORE_MANAGER_RUNS || load(&counts_of(pool)->alive) > 0 ||
        !idle_take_vacancy(&pool_scheduler(pool)->idle))
        return threads->retry_at;
    threads->borrowed = free_worker(pool);
    record_decision(&threads->borrowed->worker, EVENT_MANAGER_RUNS, 0);
    this_thread.is_manager = true;
    worker_serve_once(threads->borrowed);
    this_thread.is_manager = false;
    threads->borrowed = nullptr;
    threads->first_free = 0;
    return now;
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

int64_t threads_service(filch_pool *pool, int64_t now)
{
    count_finished_threads(pool);
    int64_t next = grow(pool, now);
    next = time_min(next, shrink(pool, now));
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
    for (unsigned i = 0; i < worker_count(pool); i++) {
        struct pool_worker *worker = pool_worker_at(pool, i);
        if (worker->has_thread && !is_dismissed(worker))
            thread_join(worker->thread);
    }
    if (pool->threads.has_unjoined)
        thread_join(pool->threads.unjoined);
    atomic_store_explicit(&counts_of(pool)->alive, 0, memory_order_relaxed);
}
