/* Producer: what one thread needs in order to put work into one pool, so that no two threads write
 * the same memory to do it. An outside thread gets one on its first call. When the thread ends, the
 * producer goes to the next newcomer, with whatever is still queued in it.
 *
 * A shutdown must know that no submission is half done. All the cost of that is on its side:
 *
 *     submitter                      shutdown
 *     1. raise `submitting`          1. close the pool
 *     2. compiler barrier            2. process-wide barrier
 *     3. back out if it is closed    3. wait until `submitting` is 0 in every producer
 *
 * Either the submitter sees the pool closed, or the shutdown sees it submitting and waits for it.
 */
#ifndef FILCH_SCHEDULER_PRODUCER_H
#define FILCH_SCHEDULER_PRODUCER_H

#include "scheduler/scheduler.h"
#include "scheduler/wait_kind.h"

/* Why the owner sleeps, for the monitor and dumps. The object may be gone: it is only compared. */
struct wait_status {
    _Atomic(int) kind;
    _Atomic(const void *) object;
    _Atomic(int64_t) since;
};

struct producer {
    /* Read by searchers. */
    alignas(CACHE_LINE) struct lane lanes[PRIORITIES];
    _Atomic(struct worker *) worker; /* NULL until an outside owner first takes part */
    _Atomic(signal_mask) signals;    /* what a worker blocks while it runs this producer's work */
    unsigned index;

    /* Written by the owner. */
    alignas(CACHE_LINE) _Atomic(uint64_t) submitted;
    _Atomic(unsigned) submitting;
    const _Atomic(uint64_t) *listed_word; /* its place in the scheduler's `listed` */
    uint64_t listed_bit;
    struct lane_writer writers[PRIORITIES];
    int64_t purge_at[PRIORITIES]; /* the position in each lane */
    struct record_cache records;
    struct event_log events;
    struct wait_status wait;
    _Atomic(uint64_t) identity; /* of the owner's thread */

    /* Read by those who wait for the pool. */
    alignas(CACHE_LINE) _Atomic(uint64_t) finished;
    _Atomic(uint64_t) moved_submitted, moved_finished;
    /* The outside thread; NULL for one of the pool's own threads, and while it is free. */
    _Atomic(const void *) owner;
    struct producer *next_free;
};

static inline struct producer *producer_at(const struct scheduler *scheduler, unsigned index)
{
    return table_at(&scheduler->producers, index);
}

static inline struct worker *producer_worker(const struct producer *producer)
{
    /* Pairs with the release in worker_create. */
    return atomic_load_explicit(&producer->worker, memory_order_acquire);
}

/* The first producer in the set from index `from` on; NULL if there is none. */
static inline struct producer *producer_from(const struct scheduler *scheduler,
                                             const struct bitset *set, unsigned from)
{
    int index = bitset_next(set, from);
    /* Reading the count makes the table's entry visible. */
    return index >= 0 && (unsigned)index < table_count(&scheduler->producers)
               ? producer_at(scheduler, (unsigned)index)
               : nullptr;
}

/* A loop over the producers in the scheduler's set `listed` or `open`. */
#define FOR_EACH_PRODUCER(at, scheduler, set)                                                      \
    for (struct producer * (at) = producer_from(scheduler, &(scheduler)->set, 0); (at);            \
         (at) = producer_from(scheduler, &(scheduler)->set, (at)->index + 1))

/* One round of the listed producers, which begins at index `first`. */
struct tour {
    unsigned first, next;
    bool has_wrapped;
};

static inline struct tour tour_from(unsigned first)
{
    return (struct tour){first, first, false};
}

static inline struct producer *tour_next(struct tour *tour, const struct scheduler *scheduler)
{
    struct producer *producer = producer_from(scheduler, &scheduler->listed, tour->next);
    if (!producer && !tour->has_wrapped) {
        tour->has_wrapped = true;
        producer = producer_from(scheduler, &scheduler->listed, 0);
    }
    if (!producer || (tour->has_wrapped && producer->index >= tour->first))
        return nullptr;
    tour->next = producer->index + 1;
    return producer;
}

/* NULL if there is no memory. */
struct producer *producer_create(struct scheduler *scheduler);

/* Begins a submission from outside, and returns the pool's mode. Calls nest. */
static inline unsigned producer_enter(const struct scheduler *scheduler, struct producer *producer)
{
    unsigned depth = atomic_load_explicit(&producer->submitting, memory_order_relaxed);
    atomic_store_explicit(&producer->submitting, depth + 1, memory_order_relaxed);
    /* Orders `submitting` before the mode; pairs with the barrier in producers_reveal. */
    fence_compiler();
    unsigned mode = scheduler_mode(scheduler);
    if (likely(!(mode & MODE_NO_BARRIER)))
        return mode;
    fence_full();
    return scheduler_mode(scheduler);
}

/* The pool may be gone once this returns. */
static inline void producer_leave(struct producer *producer)
{
    unsigned depth = atomic_load_explicit(&producer->submitting, memory_order_relaxed);
    assert(depth > 0);
    annotate_release(producer);
    /* Publishes all that the call did; pairs with the acquire in producers_are_done. */
    atomic_store_explicit(&producer->submitting, depth - 1, memory_order_release);
}

/* Steps 2 and 3 of a shutdown. */
void producers_reveal(const struct scheduler *scheduler);
bool producers_are_done(const struct scheduler *scheduler);

#endif
