/* How many permits and workers a pool has, and on which CPUs.
 *
 * The cap on workers is `max_workers` plus what pool/deadlock.c has added. The permits are the
 * parallelism plus the monitor's bonus, but no more than the cap, and none during a pause. Whoever
 * changes any of these holds the control lock, and calls sizing_apply to tell the idle word.
 *
 * A pool has the CPUs of its manager's thread, so it follows whatever changes that from outside.
 * The default pool also widens with the process. Nobody wakes up to look: the manager does when it
 * is awake anyway, and a worker that parks wakes it if the last look was long ago. To widen, the
 * manager takes the wider mask and raises `mask_changes`, and each worker follows as it next wakes.
 */
#include "policy/threads.h"
#include "pool/pool.h"
#include "scheduler/notify.h"

static unsigned at_most(unsigned number, unsigned most)
{
    return number < most ? number : most;
}

void sizing_apply(filch_pool *pool)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    struct sizing *sizing = &pool->sizing;
    bool is_elastic = !pool->settings.config.max_workers;
    sizing->cap_raise =
        is_elastic ? at_most(sizing->cap_raise, FILCH_MAX_WORKERS - sizing->bounds.max_workers) : 0;
    unsigned cap = sizing->bounds.max_workers + sizing->cap_raise;
    bool is_paused = mode_lifecycle(scheduler_mode(scheduler)) == POOL_PAUSED;
    /* The bonus leaves one worker over. If every holder of a permit blocks until its own child has
     * run, that one gets the first permit that is revoked, and takes the children first. */
    unsigned parallelism = at_most(sizing->bounds.parallelism, cap);
    unsigned bonus = parallelism < cap ? at_most(sizing->bonus, cap - parallelism - 1) : 0;
    int permits = is_paused ? 0 : (int)(parallelism + bonus);

    struct thread_counts *shown = &scheduler->threads;
    atomic_store_explicit(&shown->min_workers, sizing->bounds.min_workers, memory_order_relaxed);
    atomic_store_explicit(&shown->max_workers, cap, memory_order_relaxed);
    atomic_store_explicit(&shown->parallelism, sizing->bounds.parallelism, memory_order_relaxed);
    if (is_elastic != sizing->is_elastic)
        idle_set_elastic(&scheduler->idle, sizing->is_elastic = is_elastic);
    idle_resize(&scheduler->idle, permits - sizing->permits, (int)cap - sizing->cap);
    sizing->permits = permits;
    sizing->cap = (int)cap;
    review_left_work(scheduler);
    look_again(scheduler);
}

int sizing_set_cpus(filch_pool *pool, unsigned cpus)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    int error = settings_bounds(&pool->settings, cpus, &pool->sizing.bounds);
    if (error)
        return error;
    atomic_store_explicit(&scheduler->cpus, cpus, memory_order_relaxed);
    atomic_store_explicit(&scheduler->spin_ns, settings_spin_ns(&pool->settings, cpus),
                          memory_order_relaxed);
    sizing_apply(pool);
    return 0;
}

/* With the control lock. If `asking` has more CPUs than the manager, the pool takes its mask. */
static unsigned count_cpus(filch_pool *pool, uint64_t asking)
{
    struct sizing *sizing = &pool->sizing;
    uint64_t manager = atomic_load_explicit(&sizing->manager_identity, memory_order_relaxed);
    uint64_t wider =
        asking ? asking : atomic_load_explicit(&sizing->wider_thread, memory_order_relaxed);
    unsigned cpus = manager ? cpus_of_creator(manager) : 0;
    cpus = cpus ? cpus : (unsigned)scheduler_cpus(pool_scheduler(pool));
    unsigned offered = pool->is_default ? cpus_of_process() : wider ? cpus_of_creator(wider) : 0;
    if (offered <= cpus)
        return cpus;
    if (pool->is_default)
        atomic_store_explicit(&sizing->process_is_wider, true, memory_order_relaxed);
    else
        atomic_store_explicit(&sizing->wider_thread, wider, memory_order_relaxed);
    return offered;
}

int pool_resize(filch_pool *pool, unsigned min_workers, unsigned max_workers)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    pthread_mutex_lock(&pool->control_lock);
    struct settings wanted = pool->settings;
    wanted.config.min_workers = min_workers;
    wanted.config.max_workers = max_workers;
    int error = scheduler_is(scheduler, POOL_DRAINING)
                    ? -ESHUTDOWN
                    : settings_bounds(&wanted, 1, &(struct bounds){});
    if (!error) {
        pool->settings.config.min_workers = min_workers;
        pool->settings.config.max_workers = max_workers;
        sizing_set_cpus(pool, count_cpus(pool, thread_identity()));
        scheduler_wake_manager(scheduler);
    }
    pthread_mutex_unlock(&pool->control_lock);
    return error;
}

void pool_follow_cpus(filch_pool *pool, int64_t now)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    _Atomic(int64_t) *known_until = &pool->sizing.cpus_known_until;
    if (now < atomic_load_explicit(known_until, memory_order_relaxed))
        return;
    atomic_store_explicit(known_until, now + CPU_CHECK_INTERVAL, memory_order_relaxed);
    pthread_mutex_lock(&pool->control_lock);
    unsigned cpus = scheduler_is(scheduler, POOL_DRAINING) ? 0 : count_cpus(pool, 0);
    if (cpus && (int)cpus != scheduler_cpus(scheduler)) {
        sizing_set_cpus(pool, cpus);
        scheduler_wake_manager(scheduler);
    }
    pthread_mutex_unlock(&pool->control_lock);
}

void pool_widen_mask(filch_pool *pool)
{
    struct sizing *sizing = &pool->sizing;
    if (!atomic_load_explicit(&sizing->wider_thread, memory_order_relaxed) &&
        !atomic_load_explicit(&sizing->process_is_wider, memory_order_relaxed))
        return;
    pthread_mutex_lock(&pool->control_lock);
    if (atomic_exchange_explicit(&sizing->process_is_wider, false, memory_order_relaxed))
        thread_join_process();
    else
        thread_follow(atomic_exchange_explicit(&sizing->wider_thread, 0, memory_order_relaxed));
    atomic_fetch_add_explicit(&sizing->mask_changes, 1, memory_order_relaxed);
    pthread_mutex_unlock(&pool->control_lock);
}
