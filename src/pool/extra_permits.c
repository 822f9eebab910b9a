/* Getting urgent work a thread while long work holds every permit.
 *
 * There are a few *extra* permits, each good for one kind of work. For each that is not in use:
 * 1. The manager sees that work of its kind is queued, and that `max_workers` allows a thread.
 * 2. It counts the tasks started by the workers that would come to that work.
 * 3. If the count stands still for long enough (policy/monitor.h), it wakes a spare worker with the
 *    permit. Ordinary tasks get one only if a permit is held by a fork-join or a caller.
 * 4. That worker takes only that kind of work. The permit lapses when there is none, or it blocks.
 */
#include "pool/pool.h"

/* Timers have two, so that a long one cannot hold up the one that is to stop it. */
static const enum urgency urgency_of_extra[EXTRA_PERMITS] = {URGENT_TIMERS, URGENT_TIMERS,
                                                             URGENT_HIGH, URGENT_QUEUED};

static bool holds_extra(const struct pool_worker *holder, enum urgency urgency)
{
    return holder && worker_permit(&holder->worker) == PERMIT_EXTRA && holder->urgency == urgency;
}

static bool is_in_fork_join(const struct worker *worker)
{
    return worker->is_caller || boards_open(&worker->boards) ||
           atomic_load_explicit(&worker->status.stolen_forks, memory_order_relaxed) ||
           fork_stack_is_in_use(&worker->forks);
}

/* Of the workers that would take such work when their task ends. */
struct prospects {
    uint64_t tasks_started;
    bool some_fork, some_are_waking;
};

static struct prospects survey(struct scheduler *scheduler, const struct monitor *monitor,
                               enum urgency urgency)
{
    struct prospects prospects = {};
    FOR_EACH_PRODUCER (producer, scheduler, open) {
        struct worker *worker = producer_worker(producer);
        if (!worker ||
            (worker_permit(worker) != PERMIT_HELD && !holds_extra(pool_worker_of(worker), urgency)))
            continue;
        prospects.some_fork |= is_in_fork_join(worker);
        prospects.tasks_started += worker->is_caller ? 0 : counter_read(&worker->status.started);
    }
    for (size_t i = 0; i < EXTRA_PERMITS; i++) {
        const struct pool_worker *holder = monitor->extras[i].holder;
        prospects.some_are_waking |=
            holds_extra(holder, urgency) && worker_activity(&holder->worker) != WORKER_BUSY;
    }
    return prospects;
}

static void grant(filch_pool *pool, struct extra_permit *extra, enum urgency urgency)
{
    struct pool_worker *holder = threads_grant_extra(pool, urgency);
    for (size_t i = 0; i < EXTRA_PERMITS; i++)
        if (pool->monitor.extras[i].holder == holder)
            pool->monitor.extras[i].holder = nullptr;
    extra->holder = holder;
    extra->wait.since = 0;
}

/* Returns when to look again. */
static int64_t consider(filch_pool *pool, size_t index, int64_t now)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    struct extra_permit *extra = &pool->monitor.extras[index];
    enum urgency urgency = urgency_of_extra[index];
    if (holds_extra(extra->holder, urgency) || !urgent_work_waits(scheduler, urgency))
        return standstill_note(&extra->wait, false, 0, 0, now);

    /* Plain tasks wait their turn behind plain tasks, however long. */
    struct prospects prospects = survey(scheduler, &pool->monitor, urgency);
    int64_t patience = urgency == URGENT_QUEUED ? QUEUED_PATIENCE : URGENT_PATIENCE;
    if (prospects.some_are_waking)
        extra->wait.since = 0;
    int64_t due = standstill_note(&extra->wait, urgency != URGENT_QUEUED || prospects.some_fork,
                                  prospects.tasks_started, patience, now);
    if (now < due)
        return due;
    grant(pool, extra, urgency);
    return now + patience;
}

/* Those who queue urgent work wake the manager, unless it has said that it will look soon:
 *
 *     submitter                      manager
 *     1. queue the work              1. clear `urgency_is_known`
 *     2. full fence                  2. full fence
 *     3. set the flag, and wake      3. look for urgent work
 *        the manager if it was clear
 */
static int64_t renew_urgency(filch_pool *pool, int64_t now)
{
    _Atomic(bool) *is_known = &pool_scheduler(pool)->urgency_is_known;
    int64_t *until = &pool->monitor.urgency_known_until;
    if (!atomic_load_explicit(is_known, memory_order_relaxed))
        return FILCH_FOREVER;
    if (!*until)
        *until = now + URGENT_PATIENCE;
    if (now < *until)
        return *until;
    *until = 0;
    atomic_store_explicit(is_known, false, memory_order_relaxed);
    fence_full();
    return FILCH_FOREVER;
}

int64_t monitor_urgent_work(filch_pool *pool, int64_t now)
{
    int64_t next = renew_urgency(pool, now);
    uint64_t word = idle_read(&pool_scheduler(pool)->idle);
    if (!idle_is_worth_monitoring(word))
        return next;
    for (size_t i = 0; i < EXTRA_PERMITS; i++)
        next = time_min(next, consider(pool, i, now));
    return next;
}
