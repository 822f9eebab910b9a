/* Steering a live pool: waiting, pausing, resizing, shutting down and blocking regions. */
#include "pool/pool.h"
#include "scheduler/quiescence.h"
#include "scheduler/submit.h"
#include "scheduler/wait.h"

/* A paused pool has no slots. */
static int slots(const filch_pool *pool)
{
    if (scheduler_mode(&pool->scheduler) & MODE_PAUSED)
        return 0;
    return (int)atomic_load_explicit(&pool->parallelism, memory_order_relaxed);
}

void pool_set_bounds(filch_pool *pool, struct bounds bounds)
{
    int old_slots = slots(pool);
    unsigned old_max = atomic_load_explicit(&pool->max_workers, memory_order_relaxed);
    atomic_store_explicit(&pool->min_workers, bounds.min_workers, memory_order_relaxed);
    atomic_store_explicit(&pool->max_workers, bounds.max_workers, memory_order_relaxed);
    atomic_store_explicit(&pool->parallelism, bounds.parallelism, memory_order_relaxed);
    idle_resize(&pool->scheduler.idle, slots(pool) - old_slots,
                (int)bounds.max_workers - (int)old_max);
}

static void set_paused(filch_pool *pool, bool paused)
{
    struct scheduler *scheduler = &pool->scheduler;
    if (paused == ((scheduler_mode(scheduler) & MODE_PAUSED) != 0))
        return;
    int old_slots = slots(pool);
    annotate_release(&scheduler->mode);
    /* Publishes what was written during the pause; pairs with the acquire in worker.c. */
    atomic_fetch_xor_explicit(&scheduler->mode, MODE_PAUSED, memory_order_release);
    idle_resize(&scheduler->idle, slots(pool) - old_slots, 0);
    lot_signal(&scheduler->mode);
    scheduler_look_again(scheduler);
}

/* Takes the control lock of a pool that is still open. */
static int lock_open(filch_pool **pool)
{
    int error = pool_resolve(thread_self(), pool);
    if (error)
        return error;
    if (scheduler_is_orphaned(&(*pool)->scheduler))
        return -ESHUTDOWN;
    pthread_mutex_lock(&(*pool)->control_lock);
    if (!(scheduler_mode(&(*pool)->scheduler) & MODE_CLOSED))
        return 0;
    pthread_mutex_unlock(&(*pool)->control_lock);
    return -ESHUTDOWN;
}

static int change_pause(filch_pool *pool, bool paused)
{
    int error = lock_open(&pool);
    if (error)
        return error;
    set_paused(pool, paused);
    pthread_mutex_unlock(&pool->control_lock);
    return 0;
}

int filch_pool_pause(filch_pool *pool)
{
    return change_pause(pool, true);
}

int filch_pool_resume(filch_pool *pool)
{
    return change_pause(pool, false);
}

int filch_pool_resize(filch_pool *pool, unsigned min_workers, unsigned max_workers)
{
    int error = lock_open(&pool);
    if (error)
        return error;
    struct bounds bounds;
    error = settings_bounds(&pool->settings, min_workers, max_workers, &bounds);
    if (!error) {
        pool_set_bounds(pool, bounds);
        scheduler_review_spare(&pool->scheduler);
        scheduler_look_again(&pool->scheduler);
        scheduler_ring_manager(&pool->scheduler);
    }
    pthread_mutex_unlock(&pool->control_lock);
    return error;
}

unsigned filch_pool_parallelism(filch_pool *pool)
{
    if (pool_resolve(thread_self(), &pool))
        return 1;
    return atomic_load_explicit(&pool->parallelism, memory_order_relaxed);
}

static int resolve_for_waiting(filch_pool **pool)
{
    int error = pool_resolve(thread_self(), pool);
    if (error)
        return error;
    if (scheduler_is_orphaned(&(*pool)->scheduler))
        return -ESHUTDOWN;
    return worker_here(&(*pool)->scheduler) ? -EDEADLK : 0;
}

int filch_pool_wait(filch_pool *pool, int64_t timeout)
{
    int error = resolve_for_waiting(&pool);
    if (error)
        return error;
    return quiescence_await(&pool->scheduler, timeout) ? 0 : -ETIMEDOUT;
}

int filch_pool_shutdown(filch_pool *pool, filch_shutdown_mode mode, int64_t timeout)
{
    int error = mode == FILCH_DRAIN || mode == FILCH_DISCARD ? resolve_for_waiting(&pool) : -EINVAL;
    if (error)
        return error;
    struct scheduler *scheduler = &pool->scheduler;
    int64_t deadline = deadline_after(timeout);

    pthread_mutex_lock(&pool->control_lock);
    atomic_fetch_or_explicit(&scheduler->mode,
                             MODE_CLOSED | (mode == FILCH_DISCARD ? MODE_DISCARDING : 0),
                             memory_order_relaxed);
    set_paused(pool, false);
    pthread_mutex_unlock(&pool->control_lock);
    room_turn_away(scheduler);
    ports_bar_gates(scheduler);
    if (timers_are_pending(&scheduler->timers))
        timers_request_sweep(scheduler);

    return ports_await_calls(scheduler, deadline) &&
                   quiescence_await(scheduler, timeout_until(deadline))
               ? 0
               : -ETIMEDOUT;
}

void filch_blocking_begin(void)
{
    int saved = errno;
    wait_yield_slots(thread_self(), (struct cause){CAUSE_REGION, NULL});
    errno = saved;
}

void filch_blocking_end(void)
{
    wait_resume_slots(thread_self());
}
