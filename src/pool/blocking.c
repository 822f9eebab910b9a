/* Finding threads that block without saying so. */
#include "pool/pool.h"
#include "scheduler/events.h"
#include "scheduler/notify.h"
#include "scheduler/permit.h"

static uint64_t identity_of(const struct worker *worker)
{
    return atomic_load_explicit(&worker->producer->identity, memory_order_relaxed);
}

static bool change_permit(struct worker *worker, enum permit from, enum permit to)
{
    int expected = (int)from;
    return atomic_compare_exchange_strong_explicit(&worker->status.permit, &expected, (int)to,
                                                   memory_order_relaxed, memory_order_relaxed);
}

static void revoke_permit(struct worker *worker, int64_t still_for)
{
    /* Asking the kernel takes time, in which the worker may have gone on to another task. */
    if (counter_read(&worker->status.finished) != pool_worker_of(worker)->finished_when_seen)
        return;
    enum permit held = worker_permit(worker) == PERMIT_EXTRA ? PERMIT_EXTRA : PERMIT_HELD;
    if (!change_permit(worker, held, PERMIT_REVOKED))
        return;
    record_decision(worker, EVENT_REVOKE, still_for);
    worker_leave_begun_work(worker);
    if (held == PERMIT_HELD)
        give_permit(worker->scheduler);
}

/* The permit is counted first, because the worker may give it back at any moment. */
static void restore_permit(struct worker *worker)
{
    record_decision(worker, EVENT_RESTORE, 0);
    idle_take_permit(&worker->scheduler->idle);
    if (!change_permit(worker, PERMIT_REVOKED, PERMIT_HELD))
        give_permit(worker->scheduler);
}

static enum sighting ask_kernel(uint64_t identity)
{
    enum thread_run_state state = thread_run_state(identity);
    if (state != THREAD_ASLEEP)
        return state == THREAD_RUNNABLE ? SEEN_RUNNABLE : SEEN_RESTING;
    if (thread_sleeps_on_lock(identity))
        return SEEN_ON_LOCK;
    return thread_children_compute(identity) ? SEEN_CHILD_COMPUTING : SEEN_ASLEEP;
}

static bool is_in_sample(const struct monitor *monitor, unsigned ordinal, int64_t now)
{
    unsigned size = sample_size(&monitor->blocking, now);
    if (monitor->holders <= size)
        return size > 0;
    return (ordinal + monitor->sample_start) % monitor->holders < size;
}

static void observe(const struct monitor *monitor, struct worker *worker, int64_t now,
                    struct findings *findings)
{
    struct observation *seen = &pool_worker_of(worker)->seen;
    enum permit permit = worker_permit(worker);
    seen->sighting = SEEN_NOTHING;
    if (worker_activity(worker) != WORKER_BUSY || permit == PERMIT_NONE || permit == PERMIT_YIELDED)
        return;
    worker_note_sighting(worker, now);
    uint64_t finished = counter_read(&worker->status.finished);
    /* Where CPU time advances only on a tick, as on Windows, it misses a short run. */
    if (finished != pool_worker_of(worker)->finished_when_seen)
        seen->still_since = now;
    pool_worker_of(worker)->finished_when_seen = finished;
    uint64_t identity = identity_of(worker);
    int64_t percent = observe_cpu_time(seen, thread_cpu_time(identity), now);
    if (permit == PERMIT_REVOKED) {
        if (percent > COMPUTING_PERCENT ||
            (now - seen->still_since < CHILD_PATIENCE && thread_children_compute(identity) &&
             !thread_sleeps_on_lock(identity)))
            restore_permit(worker);
        return;
    }
    findings->cpu_percent += percent;
    bool is_sampled = is_in_sample(monitor, findings->holders++, now);
    if (is_sampled || may_be_in_long_block(&monitor->blocking, seen, now))
        seen->sighting = percent > COMPUTING_PERCENT ? SEEN_COMPUTING : ask_kernel(identity);
    findings->some_want_cpu |= seen->sighting == SEEN_RUNNABLE;
}

static void apply_bonus(filch_pool *pool)
{
    pthread_mutex_lock(&pool->control_lock);
    if (pool->sizing.bonus != pool->monitor.blocking.bonus) {
        pool->sizing.bonus = pool->monitor.blocking.bonus;
        (pool->sizing.bonus ? notice_post : notice_clear)(pool_scheduler(pool),
                                                          NOTICE_SHORT_BLOCKS);
        sizing_apply(pool);
    }
    pthread_mutex_unlock(&pool->control_lock);
}

bool monitor_blocking(filch_pool *pool, bool work_waits, int64_t now, bool *is_alert)
{
    struct scheduler *scheduler = pool_scheduler(pool);
    struct monitor *monitor = &pool->monitor;
    struct blocking_history *history = &monitor->blocking;
    struct findings findings = {};
    history->is_coasting &= !work_waits;
    FOR_EACH_PRODUCER (producer, scheduler, open)
        if (producer_worker(producer))
            observe(monitor, producer_worker(producer), now, &findings);
    monitor->holders = findings.holders;
    monitor->sample_start += sample_size(history, now);

    FOR_EACH_PRODUCER (producer, scheduler, open) {
        struct worker *worker = producer_worker(producer);
        struct observation *seen = worker ? &pool_worker_of(worker)->seen : nullptr;
        if (!seen || !seen->sighting || seen->at != now)
            continue;
        if (judge_thread(history, &findings, seen, now)) {
            findings.holders--;
            revoke_permit(worker, now - seen->still_since);
        } else if (seen->sighting > SEEN_RUNNABLE && blocks_are_short(history, now)) {
            worker_leave_begun_work(worker);
        }
        *is_alert |= seen->sighting > SEEN_RUNNABLE;
    }
    *is_alert |= now - history->long_block_at < ALERT_TIME || history->bonus;

    uint64_t word = idle_read(&scheduler->idle);
    unsigned parallelism =
        atomic_load_explicit(&scheduler->threads.parallelism, memory_order_relaxed);
    unsigned bonus_before = history->bonus;
    bool has_grown =
        update_bonus(history, &findings, parallelism,
                     idle_spare(word) > 0 && idle_running(word) >= idle_limit(word), now);
    if (history->bonus != bonus_before)
        apply_bonus(pool);
    return has_grown || stand_ins_are_new(history, now);
}
