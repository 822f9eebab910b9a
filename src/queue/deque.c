#include "queue/deque.h"

/* A model checker sets these lower. */
#ifndef RING_FIRST_CAPACITY
#define RING_FIRST_CAPACITY 256
#define RING_KEPT_CAPACITY 2048
#endif

/* The cells follow it. */
struct ring {
    alignas(CACHE_LINE) struct block block;
    int64_t mask;
};

static struct cell *ring_cell(struct ring *ring, int64_t index)
{
    return (struct cell *)(void *)(ring + 1) + (index & ring->mask);
}

static bool replace_ring(struct deque *deque, struct blocks *blocks, int64_t top, int64_t capacity)
{
    size_t size = sizeof(struct ring) + (size_t)capacity * sizeof(struct cell);
    struct ring *ring = (struct ring *)(void *)block_allocate(blocks, size);
    if (!ring)
        return false;
    ring->mask = capacity - 1;

    struct ring *old = atomic_load_explicit(&deque->ring, memory_order_relaxed);
    int64_t bottom = atomic_load_explicit(&deque->bottom, memory_order_relaxed);
    for (int64_t index = top; index < bottom; index++)
        cell_write(ring_cell(ring, index), cell_read(ring_cell(old, index)));
    /* Publishes the copies; pairs with the acquire in deque_steal. */
    atomic_store_explicit(&deque->ring, ring, memory_order_release);
    deque->cells = ring_cell(ring, 0);
    deque->mask = ring->mask;
    deque->room_until = top + capacity;
    if (old)
        block_retire(blocks, &old->block);
    return true;
}

bool deque_reserve(struct deque *deque, struct blocks *blocks, int64_t count)
{
    /* Thieves have read the cells below it; pairs with the release in deque_steal. */
    int64_t top = atomic_load_explicit(&deque->top_word, memory_order_acquire) >> 1;
    if (!deque->cells)
        return replace_ring(deque, blocks, top, RING_FIRST_CAPACITY);
    int64_t capacity = deque->mask + 1;
    deque->room_until = top + capacity;
    if (atomic_load_explicit(&deque->bottom, memory_order_relaxed) + count <= deque->room_until)
        return true;
    return replace_ring(deque, blocks, top, 2 * capacity);
}

void deque_shrink(struct deque *deque, struct blocks *blocks)
{
    if (deque->mask < RING_KEPT_CAPACITY)
        return;
    /* As in deque_reserve. */
    int64_t top = atomic_load_explicit(&deque->top_word, memory_order_acquire) >> 1;
    if (top == atomic_load_explicit(&deque->bottom, memory_order_relaxed))
        replace_ring(deque, blocks, top, RING_FIRST_CAPACITY);
}

void deque_destroy(struct deque *deque, struct blocks *blocks)
{
    struct ring *ring = atomic_load_explicit(&deque->ring, memory_order_relaxed);
    if (ring)
        block_free(blocks, &ring->block);
}

unsigned deque_steal_some(struct deque *deque, struct entry *entries, int64_t most, bool widens)
{
    int64_t word = atomic_load_explicit(&deque->top_word, memory_order_relaxed), top = word >> 1;
    /* Orders `top` before `bottom`; pairs with the fence in deque_pop_peeked. */
    fence_full();
    /* Pairs with the release in deque_put. */
    int64_t size = atomic_load_explicit(&deque->bottom, memory_order_acquire) - top;
    if (size <= 0)
        return 0;
    int64_t count = word & DEQUE_WIDE ? DEQUE_WIDEST_STEAL : 1;
    count = count < most ? count : most;
    count = count < size ? count : size;
    /* Pairs with the release in replace_ring. */
    struct ring *ring = atomic_load_explicit(&deque->ring, memory_order_acquire);
    for (int64_t i = 0; i < count; i++)
        entries[i] = cell_read(ring_cell(ring, top + i));
    int64_t next =
        2 * (top + count) + (widens || size - count > DEQUE_WIDEST_STEAL ? DEQUE_WIDE : 0);
    /* Ends the reads of the cells; pairs with the acquire in deque_reserve. */
    return atomic_compare_exchange_strong_explicit(&deque->top_word, &word, next,
                                                   memory_order_release, memory_order_relaxed)
               ? (unsigned)count
               : 0;
}

enum steal deque_steal(struct deque *deque, struct entry *entry)
{
    if (deque_steal_some(deque, entry, 1, false))
        return STEAL_TAKEN;
    return deque_size(deque) > 0 ? STEAL_LOST : STEAL_EMPTY;
}

bool deque_find(const struct deque *deque, struct range *range, entry_matcher match, void *context)
{
    /* Both as in deque_steal. */
    int64_t bottom = atomic_load_explicit(&deque->bottom, memory_order_acquire);
    struct ring *ring = atomic_load_explicit(&deque->ring, memory_order_acquire);
    /* A cell below `top` may name a task whose slab is gone. */
    int64_t top = deque_start(deque);
    for (int64_t index = bottom < range->to ? bottom : range->to;
         ring && index-- > top && index >= range->from;) {
        if (match(cell_read(ring_cell(ring, index)), context)) {
            range->to = index;
            return true;
        }
    }
    return false;
}
