/* How a thread comes to have a worker, and lets go of it. */
#include "scheduler/forks.h"
#include "scheduler/job.h"
#include "scheduler/pick.h"
#include "scheduler/quiescence.h"
#include "scheduler/victim.h"
#include "scheduler/watch.h"

struct worker *worker_create(struct scheduler *scheduler, struct port *port, bool is_guest)
{
    const filch_allocator *allocator = &scheduler->options.allocator;
    struct worker *worker = memory_allocate_zeroed(allocator, sizeof *worker);
    if (!worker)
        return NULL;
    worker->scheduler = scheduler;
    worker->port = port;
    worker->is_guest = is_guest;

    pthread_mutex_lock(&scheduler->roster_lock);
    /* A sanitizer cannot see a fork in code that it did not compile, such as filch's algorithms.
     * Exposing each one takes it through the slow path, which announces it. */
    fork_stack_init(&worker->forks, roster_count(&scheduler->workers) + 1,
                    (scheduler_mode(scheduler) & MODE_NO_BARRIER) || annotations_are_needed());
    worker->number =
        is_guest ? scheduler->guests : roster_count(&scheduler->workers) - scheduler->guests;
    bool listed = (!is_guest || scheduler->guests < IDLE_MAX_THREADS - FILCH_MAX_WORKERS) &&
                  roster_append(&scheduler->workers, allocator, worker);
    scheduler->guests += listed && is_guest;
    pthread_mutex_unlock(&scheduler->roster_lock);
    if (listed)
        return worker;
    memory_release(allocator, worker, sizeof *worker);
    return NULL;
}

void worker_close(struct worker *worker)
{
    struct reclaim *reclaim = &worker->scheduler->reclaim;
    for (struct task stale; deque_pop(&worker->deque, &stale);)
        job_release(task_job(stale), NULL, 1);
    deque_destroy(&worker->deque, reclaim);
    pick_let_go(worker);
    forks_release(&worker->forks);
}

void visit_begin(struct thread *thread, struct visit *visit, struct worker *worker)
{
    *visit = (struct visit){worker->scheduler, worker, thread->visit, filch_impl_v1_stack};
    thread->visit = visit;
    filch_impl_v1_stack = worker->forks.slots ? &worker->forks.fast : NULL;
}

void visit_end(struct thread *thread, const struct visit *visit)
{
    thread->visit = visit->outer;
    filch_impl_v1_stack = visit->outer_fork_stack;
}

/* Leaves the worker counted as running, whatever had become of its slot. */
static void regain_slot(struct worker *worker, enum slot shown)
{
    worker->blocking = 0;
    if (atomic_exchange_explicit(&worker->slot, (int)shown, memory_order_relaxed) != SLOT_HELD)
        idle_take_slot(&worker->scheduler->idle);
}

void worker_hold_slot(struct worker *worker)
{
    regain_slot(worker, SLOT_HELD);
}

void worker_disown_slot(struct worker *worker)
{
    regain_slot(worker, SLOT_NONE);
}

void worker_end_stint(struct worker *worker)
{
    worker_repay(worker);
    worker->stale = 0;
    fork_stack_rest(&worker->forks);
    record_cache_flush(&worker->port->records);
    deque_shrink(&worker->deque, &worker->scheduler->reclaim);
    worker_set_activity(worker, worker->is_guest ? WORKER_ABSENT : WORKER_SEARCHING);
    annotate_release(quiescence_key(worker->scheduler));
    /* Publishes what the tasks wrote; pairs with the acquire in quiescence_reached. */
    atomic_store_explicit(&worker->settled, counter_read(&worker->finished), memory_order_release);
}

struct worker *guest_arrive(struct scheduler *scheduler, struct port *port)
{
    if (!port->guest && !(port->guest = worker_create(scheduler, port, true)))
        return NULL;
    if (!idle_try_take_slot(&scheduler->idle))
        return NULL;
    struct worker *guest = port->guest;
    /* The port, and with it the fork stack, may have been another thread's. */
    annotate_acquire(&port->guest);
    victim_note_cache(guest);
    atomic_store_explicit(&guest->identity, port->identity, memory_order_relaxed);
    atomic_store_explicit(&guest->slot, SLOT_HELD, memory_order_relaxed);
    worker_set_activity(guest, WORKER_BUSY);
    counter_add(&port->submitted, 1);
    counter_add(&guest->started, 1);
    watch_worker(guest, EVENT_ROOT);
    return guest;
}

void guest_depart(struct worker *guest)
{
    struct scheduler *scheduler = guest->scheduler;
    /* The gate keeps the pool alive once this task no longer does. */
    port_enter(scheduler, guest->port);
    watch_end(guest);
    forks_trim(&guest->forks);
    annotate_release(&guest->port->guest);
    worker_disown_slot(guest);
    counter_add(&guest->finished, 1);
    worker_end_stint(guest);
    scheduler_give_slot(scheduler);
    quiescence_check(scheduler);
    port_leave(guest->port);
}
