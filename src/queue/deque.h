/* The deque of Chase and Lev (SPAA 2005), with the fences of Le and others (PPoPP 2013). Its owner
 * pushes and pops at the bottom, and thieves steal from the top.
 *
 * Entries [top, bottom) lie in a ring, which the owner replaces to grow or shrink. A thief reads
 * its entry first and then claims it by raising `top`; the owner lowers `bottom` first and then
 * looks at `top`. A fence on each side means that they cannot both miss the other, and when they
 * meet at the last entry the owner raises `top` too, so that one compare-and-swap decides.
 *
 * A thief that took a batch that way would pull away the owner's `bottom` for each entry. So `top`
 * shares its word with a flag, WIDE, under which one steal may claim up to DEQUE_WIDEST_STEAL.
 * 1. A thief sets the flag as it raises `top`, so no word ever recurs. It does so if it leaves
 *    plenty behind or other thieves will follow, but nothing below depends on that.
 * 2. An owner that pops an entry within that reach of `top` first clears the flag, by
 *    compare-and-swap. That fails each wide steal that is under way.
 * 3. A thief that reads any later word also sees the lowered `bottom`, by the same two fences.
 */
#ifndef FILCH_QUEUE_DEQUE_H
#define FILCH_QUEUE_DEQUE_H

#include "memory/blocks.h"
#include "policy/stealing.h"
#include "queue/entry.h"

enum { DEQUE_WIDE = 1 };

struct ring;

/* Zeroed, it is empty. */
struct deque {
    alignas(CACHE_LINE) _Atomic(int64_t) top_word; /* twice `top`, and the flag */
    alignas(CACHE_LINE) _Atomic(int64_t) bottom;   /* written by the owner */
    _Atomic(struct ring *) ring;                   /* likewise */
    /* The owner's copies. */
    struct cell *cells;
    int64_t mask;
    int64_t room_until; /* a push below this index needs no look at `top` */
};

enum steal { STEAL_TAKEN, STEAL_EMPTY, STEAL_LOST };

/* The position of the oldest entry. */
static inline int64_t deque_start(const struct deque *deque)
{
    return atomic_load_explicit(&deque->top_word, memory_order_relaxed) >> 1;
}

/* For the owner. */

/* Makes sure that `count` pushes will succeed, at most as many as the ring holds. False if there is
 * no memory. */
bool deque_reserve(struct deque *deque, struct blocks *blocks, int64_t count);
/* Gives up a large ring if the deque is empty. */
void deque_shrink(struct deque *deque, struct blocks *blocks);
void deque_destroy(struct deque *deque, struct blocks *blocks);

/* The position of the next push. */
static inline int64_t deque_end(const struct deque *deque)
{
    return atomic_load_explicit(&deque->bottom, memory_order_relaxed);
}

static inline int64_t deque_capacity(const struct deque *deque)
{
    return deque->cells ? deque->mask + 1 : 0;
}

static inline bool deque_has_room(const struct deque *deque)
{
    return deque_end(deque) < deque->room_until;
}

/* For a deque that has room. */
static inline void deque_put(struct deque *deque, struct entry entry)
{
    assert(deque_has_room(deque));
    int64_t bottom = deque_end(deque);
    cell_write(&deque->cells[bottom & deque->mask], entry);
    /* Publishes the entry and the ring; pairs with the acquire in deque_steal. */
    atomic_store_explicit(&deque->bottom, bottom + 1, memory_order_release);
}

/* False if there is no memory. */
static inline bool deque_push(struct deque *deque, struct blocks *blocks, struct entry entry)
{
    if (unlikely(!deque_has_room(deque)) && !deque_reserve(deque, blocks, 1))
        return false;
    deque_put(deque, entry);
    return true;
}

/* Reads the newest entry, which a thief may be taking. False if there is none. */
static inline bool deque_peek(const struct deque *deque, struct entry *entry)
{
    int64_t newest = atomic_load_explicit(&deque->bottom, memory_order_relaxed) - 1;
    if (newest < deque_start(deque))
        return false;
    *entry = cell_read(&deque->cells[newest & deque->mask]);
    return true;
}

static inline bool deque_change_top(struct deque *deque, int64_t seen, int64_t next)
{
    return atomic_compare_exchange_strong_explicit(&deque->top_word, &seen, next,
                                                   memory_order_relaxed, memory_order_relaxed);
}

/* Takes the entry that deque_peek has just read. False if a thief was first. */
static inline bool deque_pop_peeked(struct deque *deque)
{
    int64_t newest = atomic_load_explicit(&deque->bottom, memory_order_relaxed) - 1;
    /* Keeps the older entries published; pairs with the acquire in deque_steal. */
    atomic_store_explicit(&deque->bottom, newest, memory_order_release);
    int64_t word;
    do {
        /* Orders `bottom` before `top`; pairs with the fence in deque_steal_some. */
        fence_full();
        word = atomic_load_explicit(&deque->top_word, memory_order_relaxed);
    } while (unlikely(word & DEQUE_WIDE) && newest < (word >> 1) + DEQUE_WIDEST_STEAL &&
             !deque_change_top(deque, word, word - DEQUE_WIDE));
    int64_t top = word >> 1;
    if (likely(top < newest))
        return true;
    bool won = top == newest && deque_change_top(deque, 2 * top, 2 * (top + 1));
    /* As the store above. */
    atomic_store_explicit(&deque->bottom, newest + 1, memory_order_release);
    return won;
}

static inline bool deque_pop(struct deque *deque, struct entry *entry)
{
    return deque_peek(deque, entry) && deque_pop_peeked(deque);
}

/* For any thread. */

/* 0 or less if it is empty. */
static inline int64_t deque_size(const struct deque *deque)
{
    int64_t top = deque_start(deque);
    return deque_end(deque) - top;
}

/* For any thread in a read section. */

/* Takes up to `most` of the oldest entries, and returns how many: 0 if it is empty, or lost. With
 * `widens` it sets WIDE however few are left. */
unsigned deque_steal_some(struct deque *deque, struct entry *entries, int64_t most, bool widens);
enum steal deque_steal(struct deque *deque, struct entry *entry);
/* Shows `match` the entries in the range, newest first, and ends the range at the one that it
 * accepts. It may also be shown entries that are gone, and halves of two entries. */
bool deque_find(const struct deque *deque, struct range *range, entry_matcher match, void *context);

#endif
