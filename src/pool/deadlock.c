/* Raising the default cap when it is all that keeps a wait from ending.
 *
 * The monitor takes the pool for deadlocked when all of these hold:
 * 1. Work is queued, every worker that the cap allows is in use, and the program set no cap.
 * 2. No worker has finished a task for DEADLOCK_PATIENCE.
 * 3. Some thread waits for a future or a group of which no worker is running a task. Or a submitter
 *    waits for room, while a worker sleeps on something that the submitter might hold.
 * It then raises the cap by the number of free permits, or by one. A wrong guess costs only
 * threads. Once nothing is queued, the cap comes down again by the number of spare workers.
 */
#include "pool/pool.h"
#include "scheduler/notify.h"

static enum wait_kind wait_kind_of(const struct producer *producer)
{
    return (enum wait_kind)atomic_load_explicit(&producer->wait.kind, memory_order_relaxed);
}

/* Whether some worker is in that future's task, or in a task of that group. */
static bool is_running(const struct scheduler *scheduler, const void *awaited)
{
    FOR_EACH_PRODUCER (producer, scheduler, open) {
        const struct worker *worker = producer_worker(producer);
        struct entry entry = worker ? cell_read(&worker->status.running) : (struct entry){};
        if (entry_has_record(entry) && (entry_task(entry) == awaited || entry.arg == awaited))
            return true;
    }
    return false;
}

/* Workers that are merely slow must go on holding a producer back. */
static bool some_worker_may_wait_for_producer(const struct scheduler *scheduler)
{
    FOR_EACH_PRODUCER (producer, scheduler, open) {
        const struct worker *worker = producer_worker(producer);
        if (!worker || worker->is_caller)
            continue;
        enum wait_kind kind = wait_kind_of(producer);
        uint64_t identity = atomic_load_explicit(&producer->identity, memory_order_relaxed);
        if (kind == WAIT_ROOM ||
            ((kind == WAIT_REGION || worker_permit(worker) == PERMIT_REVOKED) &&
             thread_sleeps_on_lock(identity)))
            return true;
    }
    return false;
}

static bool some_wait_needs_a_thread(const struct scheduler *scheduler)
{
    bool producer_waits = false;
    FOR_EACH_PRODUCER (producer, scheduler, open) {
        enum wait_kind kind = wait_kind_of(producer);
        const void *awaited = atomic_load_explicit(&producer->wait.object, memory_order_relaxed);
        if ((kind == WAIT_FUTURE || kind == WAIT_GROUP) ? !is_running(scheduler, awaited)
                                                        : kind == WAIT_POOL && awaited != scheduler)
            return true;
        producer_waits |= kind == WAIT_ROOM && awaited == scheduler;
    }
    return producer_waits && some_worker_may_wait_for_producer(scheduler);
}

static uint64_t tasks_finished_by_workers(const struct scheduler *scheduler)
{
    uint64_t finished = 0;
    for (unsigned i = 0; i < table_count(&scheduler->workers); i++)
        if (!worker_at(scheduler, i)->is_caller)
            finished += counter_read(&worker_at(scheduler, i)->status.finished);
    return finished;
}

bool monitor_deadlock(filch_pool *pool, int64_t now)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    struct monitor *monitor = &pool->monitor;
    uint64_t word = idle_read(&scheduler->idle);
    bool is_at_cap = idle_spare(word) <= 0 && (word & IDLE_ELASTIC);
    /* Once the cap has had to give way, it does so again without delay. */
    int64_t due = standstill_note(&monitor->deadlock, is_at_cap,
                                  is_at_cap ? tasks_finished_by_workers(scheduler) : 0,
                                  monitor->has_raised_cap ? 1 : DEADLOCK_PATIENCE, now);
    int free_permits = idle_limit(word) - idle_running(word);
    if (now < due || !some_wait_needs_a_thread(scheduler))
        return false;
    /* With no permit free, a spare worker can still take an extra one. */
    pthread_mutex_lock(&pool->control_lock);
    pool->sizing.cap_raise += (unsigned)((free_permits > 0 ? free_permits : 1) - idle_spare(word));
    sizing_apply(pool);
    pthread_mutex_unlock(&pool->control_lock);
    return monitor->has_raised_cap = true;
}

void monitor_lower_cap(filch_pool *pool)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    if (!pool->monitor.has_raised_cap || scheduler_has_work(scheduler))
        return;
    pthread_mutex_lock(&pool->control_lock);
    int spares = idle_take_spares(&scheduler->idle, (int)pool->sizing.cap_raise);
    pool->sizing.cap -= spares;
    pool->sizing.cap_raise -= (unsigned)spares;
    pool->monitor.has_raised_cap = pool->sizing.cap_raise > 0;
    sizing_apply(pool);
    pthread_mutex_unlock(&pool->control_lock);
}
