/* Making a pool, and ending it.
 *
 *     OPEN <-> PAUSED
 *       '--------'--> DRAINING --> DISCARDING --> STOPPED         any --> ORPHANED, at fork()
 *
 * A shutdown goes through these steps, and may skip either of the two middle stages.
 * 1. The stage becomes DRAINING or DISCARDING. That ends a pause, and refuses new outside work.
 * 2. A barrier makes each submission that is under way visible (scheduler/producer.h). Producers
 *    that wait for room are turned away, and timers that are no longer wanted fall due.
 * 3. Once those submissions are done and the pool is quiescent, no task can ever enter it again.
 *    The first to see that, the manager or a thread that waits, makes it STOPPED and wakes every
 *    thread.
 * 4. The workers end. The manager joins them and the sweeper, and ends too.
 * 5. Whoever waits for the shutdown joins the manager.
 * So the threads end even if nobody waits.
 *
 * Destroying a pool is a drain, and then:
 * 6. Once the last submitter and waiter have left it, it leaves the registry and the trace, and
 *    drops what is left in its queues and timers.
 * 7. Its memory is freed with its last record, since groups and futures may outlive it.
 *
 * Closing a pool does not wait. The closer and the ending manager each try to settle the manager's
 * *fate*, and whichever comes second takes steps 6 and 7. If that is the manager, nobody joins it.
 */
#include <string.h>

#include "platform/float_mode.h"
#include "policy/threads.h"
#include "pool/pool.h"
#include "scheduler/pick.h"
#include "scheduler/wait.h"
#include "task/queueing.h"

static void waiter_arrive(filch_pool *pool)
{
    atomic_fetch_add_explicit(&pool->waiters, 1, memory_order_relaxed);
}

/* The pool may be gone once this returns. */
static void waiter_depart(filch_pool *pool)
{
    annotate_release(&pool->waiters);
    /* Ends the use of the pool; pairs with the acquire in has_waiters. */
    atomic_fetch_sub_explicit(&pool->waiters, 1, memory_order_release);
}

static bool has_waiters(filch_pool *pool)
{
    /* Pairs with the release in waiter_depart. */
    if (atomic_load_explicit(&pool->waiters, memory_order_acquire))
        return true;
    annotate_acquire(&pool->waiters);
    return false;
}

static void tear_down(filch_pool *pool)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    filch_fn on_closed = pool->on_closed;
    void *arg = pool->on_closed_arg;
    /* A caller or a waiter may be on its way out, or a submission on its way to being refused. */
    while (!producers_are_done(scheduler) || has_waiters(pool))
        thread_yield();
    trace_detach(scheduler);
    registry_remove(scheduler);
    timers_destroy(scheduler);
    for (unsigned i = 0; i < table_count(&scheduler->workers); i++)
        pick_let_go(worker_at(scheduler, i));
    drop_all_entries(scheduler);
    pthread_mutex_destroy(&pool->control_lock);
    pthread_mutex_destroy(&pool->join_lock);
    scheduler_close(scheduler);
    if (on_closed)
        on_closed(arg);
}

/* False if the fate was settled before. If not, the pool may be gone once this returns. */
static bool settle_fate(filch_pool *pool, enum manager_fate fate)
{
    int unsettled = MANAGER_SERVES;
    annotate_release(&pool->manager_fate);
    /* Whichever of the manager and pool_close comes second sees all that the first did. */
    if (!atomic_compare_exchange_strong_explicit(&pool->manager_fate, &unsettled, (int)fate,
                                                 memory_order_acq_rel, memory_order_acquire)) {
        annotate_acquire(&pool->manager_fate);
        return false;
    }
    /* Orders the fate before the waiters; pairs with the fence in waiter_add. */
    fence_after_rmw();
    wake_all(&pool->manager_fate);
    return true;
}

static void *run_manager(void *arg)
{
    filch_pool *pool = arg;
    manager_serve(pool);
    if (!settle_fate(pool, MANAGER_HAS_ENDED)) {
        thread_detach(pool->manager);
        /* The next pool may have the same address. */
        this_thread.own_pool = nullptr;
        tear_down(pool);
    }
    return nullptr;
}

static int start(filch_pool *pool, unsigned cpus, bool is_fifo)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    const filch_config *config = &pool->settings.config;
    struct scheduler_options options = {.allocator = config->allocator,
                                        .pool_size = sizeof *pool,
                                        .worker_size = sizeof(struct pool_worker),
                                        .stack_size = config->stack_size,
                                        .float_mode = pool->is_default ? 0 : float_mode(),
                                        .fifo = is_fifo,
                                        .has_queue_limit = config->queue_limit != 0,
                                        .inherits_signal_mask = config->inherit_signal_mask};
    memcpy(options.name, pool->settings.name, sizeof options.name);
    pthread_mutex_init(&pool->control_lock, nullptr);
    pthread_mutex_init(&pool->join_lock, nullptr);
    pool->creators_signals = signals_blocked();
    pool->tasks.room.limit = config->queue_limit;
    timers_init(&pool->tasks.timers);
    atomic_init(&pool->sizing.cpus_known_until, clock_now() + CPU_CHECK_INTERVAL);
    atomic_init(&pool->sizing.process_is_wider, pool->is_default);

    int error = scheduler_init(scheduler, &options);
    if (error || (error = sizing_set_cpus(pool, cpus)) || (error = registry_add(scheduler)))
        return error;
    trace_attach(scheduler);
    error = threads_start(pool);
    return error ? error : thread_start(&pool->manager, config->stack_size, run_manager, pool);
}

int pool_create(filch_pool **created, const struct settings *settings, bool is_default)
{
    unsigned cpus = is_default ? cpus_of_process() : cpus_usable();
    struct bounds bounds;
    int error = settings_bounds(settings, cpus, &bounds);
    if (error)
        return error;
    filch_pool *pool = memory_allocate_zeroed(&settings->config.allocator, sizeof *pool);
    if (!pool)
        return -ENOMEM;
    pool->settings = *settings;
    pool->is_default = is_default;
    pool->has_manager = true;
    error = start(pool, cpus, settings->config.fifo || bounds.max_workers == 1);
    if (!error) {
        *created = pool;
        return 0;
    }
    pool_stop(pool);
    threads_join_all(pool);
    tear_down(pool);
    return error;
}

static bool await(filch_pool *pool, const void *key, bool (*is_over)(void *), int64_t deadline)
{
    return is_over(pool) || wait_until(&(struct wait){.scheduler = pool_scheduler(pool),
                                                      .kind = WAIT_POOL,
                                                      .object = pool,
                                                      .key = key,
                                                      .is_over = is_over,
                                                      .context = pool,
                                                      .deadline = deadline});
}

static bool is_quiescent(void *pool)
{
    return quiescence_reached(pool_scheduler(pool));
}

bool pool_await_quiescence(filch_pool *pool, int64_t deadline)
{
    waiter_arrive(pool);
    bool is_reached = await(pool, quiescence_key(pool_scheduler(pool)), is_quiescent, deadline) ||
                      quiescence_reached_exactly(pool_scheduler(pool));
    waiter_depart(pool);
    return is_reached;
}

static enum manager_fate fate_of(const filch_pool *pool)
{
    return (enum manager_fate)atomic_load_explicit(&pool->manager_fate, memory_order_relaxed);
}

static bool fate_is_settled(void *pool)
{
    return fate_of(pool) != MANAGER_SERVES;
}

static void join_manager(filch_pool *pool)
{
    pthread_mutex_lock(&pool->join_lock);
    if (pool->has_manager)
        thread_join(pool->manager);
    pool->has_manager = false;
    pthread_mutex_unlock(&pool->join_lock);
}

static bool shut_down(filch_pool *pool, enum lifecycle stage, int64_t deadline)
{
    pool_refuse_work(pool, stage);
    while (pool_try_to_stop(pool)) {
        if (!pool_await_quiescence(pool, deadline) ||
            (clock_now() >= deadline && pool_try_to_stop(pool))) {
            scheduler_wake_manager(pool_scheduler(pool));
            return false;
        }
        thread_yield();
    }
    annotate_acquire(quiescence_key(pool_scheduler(pool)));
    /* A destructor on a thread that the pool has retired cannot wait for that thread. */
    if (this_thread.own_pool != pool_scheduler(pool) &&
        await(pool, &pool->manager_fate, fate_is_settled, deadline) &&
        fate_of(pool) == MANAGER_HAS_ENDED)
        join_manager(pool);
    return true;
}

bool pool_shut_down(filch_pool *pool, enum lifecycle stage, int64_t deadline)
{
    waiter_arrive(pool);
    bool has_stopped = shut_down(pool, stage, deadline);
    waiter_depart(pool);
    return has_stopped;
}

void pool_destroy(filch_pool *pool)
{
    if (this_thread.own_pool == pool_scheduler(pool)) {
        pool_close(pool, nullptr, nullptr);
        return;
    }
    pool_shut_down(pool, POOL_DRAINING, FILCH_FOREVER);
    tear_down(pool);
}

void pool_close(filch_pool *pool, filch_fn on_closed, void *arg)
{
    pool->on_closed = on_closed;
    pool->on_closed_arg = arg;
    pool_refuse_work(pool, POOL_DRAINING);
    scheduler_wake_manager(pool_scheduler(pool));
    if (!settle_fate(pool, MANAGER_IS_TO_FREE_POOL)) {
        join_manager(pool);
        tear_down(pool);
    }
}
