/* The Chase-Lev deque: its owner pushes and pops at the bottom, and thieves steal from the top.
 *
 * Tasks [top, bottom) lie in a ring, which the owner replaces to grow or shrink. A thief reads its
 * task first and then claims it by raising `top`; the owner lowers `bottom` first and then looks at
 * `top`. A fence on each side means that they cannot both miss the other, and when they meet at the
 * last task the owner raises `top` too, so that one compare-and-swap decides.
 */
#ifndef FILCH_QUEUE_DEQUE_H
#define FILCH_QUEUE_DEQUE_H

#include "queue/reclaim.h"
#include "queue/task.h"

struct ring;

/* Zeroed, it is empty. */
struct deque {
    alignas(CACHE_LINE) _Atomic(int64_t) top;
    alignas(CACHE_LINE) _Atomic(int64_t) bottom; /* written by the owner */
    _Atomic(struct ring *) ring;                 /* likewise */
    /* The owner's copies. */
    struct task_cell *cells;
    int64_t mask;
    int64_t room_until; /* a push below this index needs no look at `top` */
};

enum steal { STEAL_TAKEN, STEAL_EMPTY, STEAL_LOST };

/* For the owner. */

/* Makes sure that `count` pushes will succeed; a few dozen at most. False if there is no memory. */
bool deque_reserve(struct deque *deque, struct reclaim *reclaim, int64_t count);
/* Gives up a large ring if the deque is empty. */
void deque_shrink(struct deque *deque, struct reclaim *reclaim);
void deque_destroy(struct deque *deque, struct reclaim *reclaim);

static inline bool deque_has_room(const struct deque *deque)
{
    return atomic_load_explicit(&deque->bottom, memory_order_relaxed) < deque->room_until;
}

/* For a deque that has room. */
static inline void deque_put(struct deque *deque, struct task task)
{
    int64_t bottom = atomic_load_explicit(&deque->bottom, memory_order_relaxed);
    cell_write(&deque->cells[bottom & deque->mask], task);
    /* Publishes the task and the ring; pairs with the acquire in deque_steal. */
    atomic_store_explicit(&deque->bottom, bottom + 1, memory_order_release);
}

/* False if there is no memory. */
static inline bool deque_push(struct deque *deque, struct reclaim *reclaim, struct task task)
{
    if (unlikely(!deque_has_room(deque)) && !deque_reserve(deque, reclaim, 1))
        return false;
    deque_put(deque, task);
    return true;
}

/* Reads the newest task, which a thief may be taking. False if there is none. */
static inline bool deque_peek(const struct deque *deque, struct task *task)
{
    int64_t newest = atomic_load_explicit(&deque->bottom, memory_order_relaxed) - 1;
    if (newest < atomic_load_explicit(&deque->top, memory_order_relaxed))
        return false;
    *task = cell_read(&deque->cells[newest & deque->mask]);
    return true;
}

/* Takes the task that deque_peek has just read. False if a thief was first. */
static inline bool deque_pop_peeked(struct deque *deque)
{
    int64_t newest = atomic_load_explicit(&deque->bottom, memory_order_relaxed) - 1;
    /* Keeps the older tasks published; pairs with the acquire in deque_steal. */
    atomic_store_explicit(&deque->bottom, newest, memory_order_release);
    /* Orders `bottom` before `top`; pairs with the fence in deque_steal. */
    fence_full();
    int64_t top = atomic_load_explicit(&deque->top, memory_order_relaxed);
    if (likely(top < newest))
        return true;
    bool won = top == newest &&
               atomic_compare_exchange_strong_explicit(&deque->top, &top, top + 1,
                                                       memory_order_relaxed, memory_order_relaxed);
    /* As the store above. */
    atomic_store_explicit(&deque->bottom, newest + 1, memory_order_release);
    return won;
}

static inline bool deque_pop(struct deque *deque, struct task *task)
{
    return deque_peek(deque, task) && deque_pop_peeked(deque);
}

/* For any thread. */

/* 0 or less if it is empty. */
static inline int64_t deque_size(const struct deque *deque)
{
    int64_t top = atomic_load_explicit(&deque->top, memory_order_relaxed);
    return atomic_load_explicit(&deque->bottom, memory_order_relaxed) - top;
}

/* For any thread in a read section. */

enum steal deque_steal(struct deque *deque, struct task *task);
/* Shows `match` the tasks below index `*position`, newest first, and leaves `*position` at the
 * one that it accepts. It may also be shown tasks that are gone, and halves of two tasks. */
bool deque_find(const struct deque *deque, int64_t *position, task_matcher match, void *context);

#endif
