/* Moving a pool from one stage of its life to the next. pool/lifecycle.c has the whole story. */
#include "policy/threads.h"
#include "pool/pool.h"
#include "scheduler/quiescence.h"
#include "task/scope.h"

/* With the control lock. */
static void set_stage(filch_pool *pool, enum lifecycle stage)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    enum lifecycle before = mode_lifecycle(scheduler_mode(scheduler));
    assert(stage >= before || before == POOL_PAUSED);
    annotate_release(&scheduler->mode);
    /* Publishes what was written during a pause; pairs with the acquire in serve.c. */
    atomic_fetch_xor_explicit(&scheduler->mode, (unsigned)(before ^ stage), memory_order_release);
    if (before != POOL_PAUSED && stage != POOL_PAUSED)
        return;
    /* Its fence orders the mode before the waiters, and pairs with the one in waiter_add. */
    sizing_apply(pool);
    wake_all(&scheduler->mode);
}

int pool_set_paused(filch_pool *pool, bool is_paused)
{
    pthread_mutex_lock(&pool->control_lock);
    bool is_closed = scheduler_is(pool_scheduler(pool), POOL_DRAINING);
    if (!is_closed)
        set_stage(pool, is_paused ? POOL_PAUSED : POOL_OPEN);
    pthread_mutex_unlock(&pool->control_lock);
    return is_closed ? -ESHUTDOWN : 0;
}

static bool advance(filch_pool *pool, enum lifecycle stage)
{
    pthread_mutex_lock(&pool->control_lock);
    bool is_new = !scheduler_is(pool_scheduler(pool), stage);
    if (is_new)
        set_stage(pool, stage);
    pthread_mutex_unlock(&pool->control_lock);
    return is_new;
}

void pool_refuse_work(filch_pool *pool, enum lifecycle stage)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    advance(pool, stage);
    cancel_epoch_raise();
    room_turn_away(&pool->tasks.room);
    wake_all(&scheduler->mode);
    producers_reveal(scheduler);
    /* Publishes the barrier; pairs with the acquire in pool_try_to_stop. */
    atomic_store_explicit(&pool->submitters_are_visible, true, memory_order_release);
    timers_request_purge(scheduler);
}

void pool_stop(filch_pool *pool)
{
    if (!advance(pool, POOL_STOPPED))
        return;
    threads_wake_all(pool);
    scheduler_wake_manager(pool_scheduler(pool));
}

int64_t pool_try_to_stop(filch_pool *pool)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    if (scheduler_is(scheduler, POOL_STOPPED))
        return 0;
    /* Pairs with the release in pool_refuse_work. */
    if (!atomic_load_explicit(&pool->submitters_are_visible, memory_order_acquire))
        return FILCH_FOREVER;
    bool submitters_are_done = producers_are_done(scheduler);
    /* Orders that before the counts; pairs with the fence before quiescence_check, which wakes the
     * manager. */
    fence_full();
    if (!quiescence_reached_exactly(scheduler))
        return FILCH_FOREVER;
    if (!submitters_are_done)
        return clock_now() + POLL_INTERVAL;
    pool_stop(pool);
    return 0;
}
