#include "scheduler/permit.h"

#include "scheduler/events.h"
#include "scheduler/fork_memory.h"
#include "scheduler/forks.h"
#include "scheduler/quiescence.h"
#include "scheduler/victim.h"

void wait_status_set(struct wait_status *status, enum wait_kind kind, const void *object)
{
    if (kind != WAIT_NONE)
        atomic_store_explicit(&status->since, clock_now(), memory_order_relaxed);
    atomic_store_explicit(&status->object, object, memory_order_relaxed);
    atomic_store_explicit(&status->kind, (int)kind, memory_order_relaxed);
}

static enum permit swap_permit(struct worker *worker, enum permit permit)
{
    return (enum permit)atomic_exchange_explicit(&worker->status.permit, (int)permit,
                                                 memory_order_relaxed);
}

void worker_leave_begun_work(struct worker *worker)
{
    if (!worker_has_work(worker) && !lane_was_ever_used(&worker->producer->lanes[PRIORITY_LOW]))
        return;
    /* Orders the work before the mark; pairs with the fence in pick.c's begun_work_left_at. */
    fence_full();
    atomic_store_explicit(&worker->left_work_at, clock_now(), memory_order_relaxed);
    notice_post(worker->scheduler, NOTICE_BEGUN);
}

static void yield_permit(struct worker *worker, enum wait_kind kind)
{
    record_worker_event(worker, EVENT_BLOCK, kind);
    /* That spares a thief the barrier. */
    if (!fork_stack_state(&worker->forks).armed)
        forks_settled(worker, fork_stack_expose_all(&worker->forks));
    worker_leave_begun_work(worker);
    if (swap_permit(worker, PERMIT_YIELDED) == PERMIT_HELD)
        give_permit(worker->scheduler);
}

void yield_permits(const struct thread *thread, enum wait_kind kind, const void *object)
{
    for (const struct context *context = thread->context; context; context = context->outer) {
        struct worker *worker = context->worker;
        if (!worker->local.blocking || kind != WAIT_REGION)
            wait_status_set(&worker->producer->wait, kind, object);
        if (!worker->local.blocking++)
            yield_permit(worker, kind);
    }
}

void resume_permits(const struct thread *thread)
{
    for (const struct context *context = thread->context; context; context = context->outer) {
        struct worker *worker = context->worker;
        if (worker->local.blocking == 1) {
            worker_hold_permit(worker);
            record_worker_event(worker, EVENT_UNBLOCK, 0);
        } else if (worker->local.blocking) {
            worker->local.blocking--;
            /* Only a blocking region can have something inside it. */
            atomic_store_explicit(&worker->producer->wait.kind, WAIT_REGION, memory_order_relaxed);
        }
    }
}

static void regain_permit(struct worker *worker, enum permit shown)
{
    worker->local.blocking = 0;
    if (swap_permit(worker, shown) == PERMIT_HELD)
        return;
    idle_take_permit(&worker->scheduler->idle);
    wait_status_set(&worker->producer->wait, WAIT_NONE, nullptr);
    if (atomic_load_explicit(&worker->left_work_at, memory_order_relaxed))
        atomic_store_explicit(&worker->left_work_at, 0, memory_order_relaxed);
}

void worker_hold_permit(struct worker *worker)
{
    regain_permit(worker, PERMIT_HELD);
}

void worker_disown_permit(struct worker *worker)
{
    regain_permit(worker, PERMIT_NONE);
    /* A worker that leaves with tasks queued has begun what they are part of. */
    if (deque_size(&worker->deque) > 0)
        worker_leave_begun_work(worker);
}

void worker_begin_busy_period(struct worker *worker, int64_t now)
{
    struct worker_status *status = &worker->status;
    worker_set_activity(worker, WORKER_BUSY);
    stopwatch_start(&status->busy, now);
    atomic_store_explicit(&status->busy_since, now, memory_order_relaxed);
    atomic_store_explicit(&status->starts_before_busy, worker_starts(worker), memory_order_relaxed);
}

void worker_end_busy_period(struct worker *worker)
{
    assert(!worker->local.deferred.count);
    fork_stack_rest(&worker->forks);
    record_cache_flush(&worker->producer->records);
    deque_shrink(&worker->deque, &worker->scheduler->blocks);
    worker_set_activity(worker, worker->is_caller ? WORKER_ABSENT : WORKER_SEARCHING);
    uint64_t finished = counter_read(&worker->status.finished);
    if (finished != worker->local.finished_before)
        count_finished(worker->scheduler, worker->producer,
                       finished - worker->local.finished_before);
    worker->local.finished_before = finished;
}

struct worker *caller_arrive(struct scheduler *scheduler, struct producer *producer)
{
    struct worker *caller = producer_worker(producer);
    if (!caller && !(caller = worker_create(scheduler, producer, true)))
        return nullptr;
    idle_take_permit(&scheduler->idle);
    victim_note_cache(caller);
    atomic_store_explicit(&caller->status.permit, PERMIT_HELD, memory_order_relaxed);
    worker_set_activity(caller, WORKER_BUSY);
    count_submitted(scheduler, producer);
    counter_add(&caller->status.started, 1);
    record_worker_event(caller, EVENT_ROOT, 0);
    return caller;
}

void caller_depart(struct worker *caller)
{
    struct scheduler *scheduler = caller->scheduler;
    /* This keeps the pool alive once the fork-join no longer does. */
    producer_enter(scheduler, caller->producer);
    record_end(caller);
    fork_memory_trim(&caller->forks);
    worker_disown_permit(caller);
    counter_add(&caller->status.finished, 1);
    worker_end_busy_period(caller);
    give_permit(scheduler);
    quiescence_check(scheduler);
    producer_leave(caller->producer);
}
