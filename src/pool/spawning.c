/* Starting worker threads; see pool/threads.h. */
#include <stdio.h>

#include "base/sizes.h"
#include "policy/threads.h"
#include "pool/thread_table.h"
#include "scheduler/events.h"
#include "scheduler/notify.h"
#include "scheduler/thread.h"

void name_thread(const filch_pool *pool, const char *suffix)
{
    char name[32];
    snprintf(name, sizeof name, "%s-%s", pool->settings.name, suffix);
    thread_set_name(name);
}

static void start_batch(filch_pool *pool, struct batch batch);

static void *run_worker(void *arg)
{
    struct pool_worker *self = arg;
    struct scheduler *scheduler = self->worker.scheduler;
    filch_pool *pool = pool_of(scheduler);
    start_batch(pool, self->to_start);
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
    threads_leave(self);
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
static void prepare_worker(filch_pool *pool, struct pool_worker *chosen, bool is_newcomer)
{
    atomic_store_explicit(&chosen->has_finished, false, memory_order_relaxed);
    atomic_store_explicit(&chosen->tenure, THREAD_SERVES, memory_order_relaxed);
    atomic_store_explicit(&chosen->worker.parked_at, clock_now(), memory_order_relaxed);
    chosen->is_newcomer = is_newcomer;
    chosen->to_start = (struct batch){};
    pool->threads.retire_at = 0;
}

static int launch(filch_pool *pool, struct pool_worker *chosen)
{
    struct worker *worker = &chosen->worker;
    worker_set_activity(worker, WORKER_PARKED);
    int error = thread_start(&chosen->thread, pool->settings.config.stack_size, run_worker, chosen);
    record_decision(worker, error ? EVENT_SPAWN_FAILED : EVENT_SPAWN, error);
    if (error)
        worker_set_activity(worker, WORKER_ABSENT);
    else
        atomic_fetch_add_explicit(&counts_of(pool)->started, 1, memory_order_relaxed);
    return error;
}

static void count_alive(filch_pool *pool, struct pool_worker *chosen)
{
    chosen->has_thread = true;
    atomic_fetch_add_explicit(&counts_of(pool)->alive, 1, memory_order_relaxed);
}

static int start_thread(filch_pool *pool, bool is_newcomer, struct pool_worker **started)
{
    struct pool_worker *chosen = *started = free_worker(pool);
    if (!chosen)
        return -ENOMEM;
    prepare_worker(pool, chosen, is_newcomer);
    int error = launch(pool, chosen);
    if (!error)
        count_alive(pool, chosen);
    return error;
}

static struct batch split_off(struct batch *batch, unsigned count)
{
    struct batch part = {batch->first, count};
    for (; count; count--, batch->count--)
        batch->first = batch->first->next_in_batch;
    return part;
}

static void start_batch(filch_pool *pool, struct batch batch)
{
    unsigned settled = 0;
    for (bool is_refused = false; batch.count; settled++) {
        unsigned passed_on = is_refused ? 0 : starts_to_pass_on(batch.count);
        struct pool_worker *next = split_off(&batch, 1).first;
        struct batch with_its_part = batch;
        next->to_start = split_off(&batch, passed_on);
        is_refused = is_refused || launch(pool, next) != 0;
        if (is_refused) {
            next->was_refused = true;
            batch = with_its_part;
        }
    }
    if (!settled)
        return;
    annotate_release(&pool->threads.unsettled);
    /* Publishes the handles and the refusals; pairs with the acquire in threads_are_settled. */
    if (atomic_fetch_sub_explicit(&pool->threads.unsettled, settled, memory_order_release) ==
        settled)
        scheduler_wake_manager(pool_scheduler(pool));
}

static void expect_newcomers(filch_pool *pool, unsigned newcomers)
{
    pool->threads.newcomers_due =
        pool->settings.config.on_worker_start
            ? clock_now() +
                  newcomer_patience(newcomers, load(&pool_scheduler(pool)->idle.vacancies))
            : FILCH_FOREVER;
}

/* False if there is no memory for a single worker. */
static bool start_as_tree(filch_pool *pool, unsigned count)
{
    struct threads *threads = &pool->threads;
    struct batch batch = {};
    struct pool_worker **end = &batch.first;
    for (; batch.count < count && (*end = free_worker(pool)); batch.count++) {
        prepare_worker(pool, *end, true);
        count_alive(pool, *end);
        end = &(*end)->next_in_batch;
    }
    atomic_fetch_add_explicit(&threads->unsettled, batch.count, memory_order_relaxed);
    unsigned before =
        atomic_fetch_add_explicit(&threads->newcomers, batch.count, memory_order_relaxed);
    threads->may_have_refusals = true;
    expect_newcomers(pool, before + batch.count);
    start_batch(pool, batch);
    return batch.count > 0;
}

/* Takes back the counts of those in a batch that were refused. False if there were none. */
static bool uncount_refused(filch_pool *pool)
{
    struct threads *threads = &pool->threads;
    if (!threads->may_have_refusals || !threads_are_settled(pool))
        return false;
    threads->may_have_refusals = false;
    unsigned refused = 0;
    for (unsigned i = 0; i < worker_count(pool); i++) {
        struct pool_worker *worker = pool_worker_at(pool, i);
        if (worker->was_refused) {
            worker->was_refused = worker->has_thread = false;
            threads->first_free = 0;
            refused++;
        }
    }
    atomic_fetch_sub_explicit(&counts_of(pool)->alive, refused, memory_order_relaxed);
    atomic_fetch_sub_explicit(&threads->newcomers, refused, memory_order_relaxed);
    return refused > 0;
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
        expect_newcomers(pool, before + 1);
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

static size_t shortfall(const _Atomic(unsigned) *wanted, unsigned present)
{
    return (size_t)count_excess(load(wanted), present);
}

static unsigned workers_needed(filch_pool *pool, int64_t now)
{
    const struct thread_counts *counts = counts_of(pool);
    unsigned expected = now < pool->threads.newcomers_due ? load(&pool->threads.newcomers) : 0;
    unsigned alive = load(&counts->alive);
    size_t wanted = larger(shortfall(&counts->min_workers, alive),
                           shortfall(&pool_scheduler(pool)->idle.vacancies, expected));
    return (unsigned)smaller(wanted, shortfall(&counts->max_workers, alive));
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
    if (uncount_refused(pool))
        threads->retry_at = now + spawn_retry_delay(threads->refusals++);
    while (workers_needed(pool, now) && now >= threads->retry_at) {
        /* Threads that make up for slow hooks come one at a time. */
        unsigned beyond_newcomers = workers_needed(pool, INT64_MIN);
        bool is_batch = starts_to_pass_on(beyond_newcomers) && !threads->refusals &&
                        address_space_left() == SIZE_MAX;
        if (is_batch ? start_as_tree(pool, beyond_newcomers) : start_spare_worker(pool) == 0)
            threads->refusals = 0;
        else
            threads->retry_at = now + spawn_retry_delay(threads->refusals++);
    }
    bool is_short = threads->refusals && workers_needed(pool, now);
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
        return workers_needed(pool, FILCH_FOREVER) && now < threads->newcomers_due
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

int64_t threads_service(filch_pool *pool, int64_t now)
{
    threads_count_finished(pool);
    int64_t next = grow(pool, now);
    return time_min(next, threads_retire(pool, now));
}
