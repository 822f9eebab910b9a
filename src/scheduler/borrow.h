/* Borrowing: running another thread's work, a stolen fork or a piece of a loop, as it would have.
 *
 * Between borrow_begin and borrow_end the thief
 * 1. runs in a frame with the victim's home (scheduler/frame.h), so the work belongs to the same
 *    task and group, and is cancelled with them;
 * 2. has the victim's floating-point mode;
 * 3. keeps in `borrowed` the slot that the victim waits for. Loops that it begins are marked with
 *    that, so the victim can help with them (scheduler/board.h).
 * The home lies on some other thread's stack. It outlives the work, since the victim waits for it.
 */
#ifndef FILCH_SCHEDULER_BORROW_H
#define FILCH_SCHEDULER_BORROW_H

#include "scheduler/events.h"
#include "scheduler/frame.h"

struct borrowing {
    struct frame frame; /* the thief fills in its `home` and `code` */
    struct float_state own_state;
    const filch_impl_slot *outer;
};

static inline void count_stolen_forks(struct worker *thief, unsigned change)
{
    _Atomic(unsigned) *count = &thief->status.stolen_forks;
    atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + change,
                          memory_order_relaxed);
}

/* `slot` is what the victim would wait for, or NULL; `mode` is the work's floating-point mode. */
static inline void borrow_begin(struct borrowing *work, struct worker *thief,
                                const struct worker *victim, const filch_impl_slot *slot,
                                uint32_t mode)
{
    float_state_save(&work->own_state);
    work->outer = thief->local.borrowed;
    thief->local.borrowed = slot;
    counter_add(&thief->status.steals, 1);
    count_stolen_forks(thief, 1);
    if (is_traced(thief->scheduler))
        log_stolen_fork(thief, victim, &work->frame);
    frame_push(thief->local.thread, thief, &work->frame, FRAME_STOLEN_FORK, mode);
    if (unlikely(mode != float_state_mode(&work->own_state)))
        float_mode_reset(mode);
}

/* Work that submits to its own group leaves deferred decrements (task/group.h), and the thief must
 * not keep them. They are for the group of a task that has yet to end, so this cannot empty it. */
static inline void return_unused_credit(struct deferred *deferred)
{
    /* Publishes what finished tasks wrote; pairs with the acquire in task/group.h. */
    if (deferred->count)
        atomic_fetch_sub_explicit(deferred->counter, deferred->count, memory_order_release);
    deferred->count = 0;
}

static inline void borrow_end(const struct borrowing *work, struct worker *thief)
{
    float_state_load(&work->own_state);
    record_end(thief);
    frame_pop(thief->local.thread, thief, &work->frame);
    count_stolen_forks(thief, -1U);
    thief->local.borrowed = work->outer;
    return_unused_credit(&thief->local.deferred);
}

#endif
