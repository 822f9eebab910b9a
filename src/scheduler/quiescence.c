#include "scheduler/quiescence.h"

#include "scheduler/worker.h"

/* Pairs with each release in this file. */
static uint64_t read_count(const _Atomic(uint64_t) *count)
{
    return atomic_load_explicit(count, memory_order_acquire);
}

/* For a count with one writer. */
static void add_to_own(_Atomic(uint64_t) *count, uint64_t amount)
{
    /* Publishes what was done before; pairs with the acquire in read_count. */
    atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + amount,
                          memory_order_release);
}

static void add_to_total(_Atomic(uint64_t) *total, uint64_t amount)
{
    /* Likewise. */
    atomic_fetch_add_explicit(total, amount, memory_order_release);
}

uint64_t tasks_submitted(const struct scheduler *scheduler)
{
    uint64_t submitted = 0;
    for (unsigned i = 0; i < table_count(&scheduler->producers); i++)
        submitted += read_count(&producer_at(scheduler, i)->submitted);
    return submitted + read_count(&scheduler->submitted);
}

static uint64_t tasks_submitted_at_most(const struct scheduler *scheduler)
{
    uint64_t submitted = 0;
    FOR_EACH_PRODUCER (producer, scheduler, open) {
        submitted -= read_count(&producer->moved_submitted);
        submitted += read_count(&producer->submitted);
    }
    return submitted + read_count(&scheduler->moved_submitted) + read_count(&scheduler->submitted);
}

static bool balances(const struct scheduler *scheduler, uint64_t finished,
                     uint64_t (*sum_submitted)(const struct scheduler *))
{
    finished += read_count(&scheduler->cancelled_in_call);
    /* Between the sums, since tasks start timers and timers submit tasks. Pairs with the release in
     * task/future.c's future_end. */
    if (scheduler_is(scheduler, POOL_DRAINING) &&
        atomic_load_explicit(&scheduler->periodic_timers, memory_order_acquire))
        return false;
    if (finished != sum_submitted(scheduler))
        return false;
    annotate_acquire(quiescence_key(scheduler));
    return true;
}

bool quiescence_reached(const struct scheduler *scheduler)
{
    uint64_t finished = read_count(&scheduler->moved_finished);
    FOR_EACH_PRODUCER (producer, scheduler, open) {
        finished += read_count(&producer->finished);
        finished -= read_count(&producer->moved_finished);
    }
    return balances(scheduler, finished, tasks_submitted_at_most);
}

bool quiescence_reached_exactly(const struct scheduler *scheduler)
{
    uint64_t finished = 0;
    for (unsigned i = 0; i < table_count(&scheduler->producers); i++)
        finished += read_count(&producer_at(scheduler, i)->finished);
    return balances(scheduler, finished, tasks_submitted);
}

void quiescence_check(struct scheduler *scheduler)
{
    bool is_closing = scheduler_is(scheduler, POOL_DRAINING);
    if ((is_closing || key_may_have_waiters(quiescence_key(scheduler))) &&
        quiescence_reached(scheduler)) {
        wake_all(quiescence_key(scheduler));
        if (is_closing)
            scheduler_wake_manager(scheduler);
    }
}

static bool find_witness(struct worker *worker)
{
    const struct scheduler *scheduler = worker->scheduler;
    unsigned count = table_count(&scheduler->workers), *at = &worker->local.witness;
    for (unsigned step = 0; step < count; step++, *at = (*at + 1) % count)
        if (worker_activity(worker_at(scheduler, *at)) == WORKER_BUSY)
            return true;
    return false;
}

void quiescence_check_or_leave(struct worker *worker)
{
    struct scheduler *scheduler = worker->scheduler;
    if (!key_may_have_waiters(quiescence_key(scheduler)) ||
        !is_crowd(scheduler_running(scheduler)) || !find_witness(worker))
        quiescence_check(scheduler);
}

static void fence_and_check(struct scheduler *scheduler)
{
    /* Orders the counts before the look for waiters; pairs with the fence in waiter_add. */
    fence_full();
    quiescence_check(scheduler);
}

void counts_open(struct scheduler *scheduler, struct producer *producer)
{
    bitset_add(&scheduler->open, producer->index);
}

void counts_close(struct scheduler *scheduler, struct producer *producer)
{
    uint64_t submitted = read_count(&producer->submitted) - read_count(&producer->moved_submitted);
    uint64_t finished = read_count(&producer->finished) - read_count(&producer->moved_finished);
    if (submitted) {
        add_to_total(&scheduler->moved_submitted, submitted);
        add_to_own(&producer->moved_submitted, submitted);
    }
    if (finished) {
        add_to_own(&producer->moved_finished, finished);
        add_to_total(&scheduler->moved_finished, finished);
    }
    bitset_remove(&scheduler->open, producer->index);
    quiescence_check(scheduler);
}

void uncount_submitted(struct scheduler *scheduler, struct producer *producer)
{
    annotate_release(quiescence_key(scheduler));
    if (producer)
        add_to_own(&producer->submitted, UINT64_MAX);
    else
        add_to_total(&scheduler->submitted, UINT64_MAX);
    fence_and_check(scheduler);
}

void count_finished(struct scheduler *scheduler, struct producer *producer, uint64_t tasks)
{
    annotate_release(quiescence_key(scheduler));
    add_to_own(&producer->finished, tasks);
}

void count_cancelled_in_call(struct scheduler *scheduler)
{
    annotate_release(quiescence_key(scheduler));
    add_to_total(&scheduler->cancelled_in_call, 1);
    fence_and_check(scheduler);
}
