#include "pool/sweeper.h"

#include "policy/threads.h"
#include "pool/pool.h"

enum phase { SWEEP_WORKING, SWEEP_AWAITING_GRACE, SWEEP_LEFT_BEHIND, SWEEP_FINISHED };

/* Not of the pool's allocator, which it may outlive. */
struct sweep {
    filch_pool *pool;
    _Atomic(int) phase;
};

static const filch_allocator system_allocator;

static bool change_phase(struct sweep *sweep, enum phase from, enum phase to)
{
    int expected = (int)from;
    annotate_release(sweep);
    /* Hands the blocks to a manager that leaves the sweep behind, and the sweep to its thread. */
    bool has_changed = atomic_compare_exchange_strong_explicit(
        &sweep->phase, &expected, (int)to, memory_order_acq_rel, memory_order_acquire);
    annotate_acquire(sweep);
    return has_changed;
}

static void *run_sweeper(void *arg)
{
    struct sweep *sweep = arg;
    filch_pool *pool = sweep->pool;
    struct blocks *blocks = &pool_scheduler(pool)->blocks;
    name_thread(pool, "mem");
    bool had_grace;
    do {
        had_grace = blocks_collect(blocks);
        change_phase(sweep, SWEEP_WORKING, SWEEP_AWAITING_GRACE);
        had_grace = had_grace && await_grace_period();
        if (!change_phase(sweep, SWEEP_AWAITING_GRACE, SWEEP_WORKING)) {
            memory_release(&system_allocator, sweep, sizeof *sweep);
            return nullptr;
        }
    } while (blocks_recycle(blocks, had_grace) &&
             !parker_wait(&pool->sweeper.rest, clock_now() + SWEEP_INTERVAL));
    change_phase(sweep, SWEEP_WORKING, SWEEP_FINISHED);
    scheduler_wake_manager(pool_scheduler(pool));
    return nullptr;
}

static void join_if_finished(struct sweeper *sweeper)
{
    if (!sweeper->sweep ||
        atomic_load_explicit(&sweeper->sweep->phase, memory_order_relaxed) != SWEEP_FINISHED)
        return;
    thread_join(sweeper->thread);
    memory_release(&system_allocator, sweeper->sweep, sizeof *sweeper->sweep);
    sweeper->sweep = nullptr;
}

static bool start(filch_pool *pool)
{
    struct sweep *sweep = memory_allocate_zeroed(&system_allocator, sizeof *sweep);
    if (!sweep)
        return false;
    sweep->pool = pool;
    if (thread_start(&pool->sweeper.thread, pool->settings.config.stack_size, run_sweeper, sweep)) {
        memory_release(&system_allocator, sweep, sizeof *sweep);
        return false;
    }
    pool->sweeper.sweep = sweep;
    return true;
}

int64_t sweeper_service(filch_pool *pool, int64_t now)
{
    struct sweeper *sweeper = &pool->sweeper;
    join_if_finished(sweeper);
    if (sweeper->sweep || !blocks_want_sweep(&pool_scheduler(pool)->blocks))
        return FILCH_FOREVER;
    if (now < sweeper->retry_at)
        return sweeper->retry_at;
    return start(pool) ? FILCH_FOREVER : (sweeper->retry_at = now + SWEEPER_RETRY);
}

void sweeper_stop(filch_pool *pool)
{
    struct sweeper *sweeper = &pool->sweeper;
    parker_release(&sweeper->rest);
    for (join_if_finished(sweeper); sweeper->sweep; join_if_finished(sweeper)) {
        if (!parker_wait(&pool_scheduler(pool)->manager, clock_now() + SWEEPER_PATIENCE) &&
            change_phase(sweeper->sweep, SWEEP_AWAITING_GRACE, SWEEP_LEFT_BEHIND)) {
            thread_detach(sweeper->thread);
            return;
        }
    }
}
