/* Tasks ordered by the time they are due: a four-way heap for one thread. */
#ifndef FILCH_QUEUE_TIMER_HEAP_H
#define FILCH_QUEUE_TIMER_HEAP_H

#include "memory/blocks.h"
#include "queue/entry.h"

struct timer_entry {
    int64_t due;
    struct task *task;
};

/* Zeroed, it is empty. */
struct timer_heap {
    struct block *block;
    struct timer_entry *entries;
    size_t count, capacity;
};

/* False if there is no memory. */
bool timer_heap_push(struct timer_heap *heap, struct blocks *blocks, struct timer_entry entry);
/* Takes the earliest task; there must be one. */
struct task *timer_heap_pop(struct timer_heap *heap);
/* Offers each task to `take`, and removes those for which it returns true. */
void timer_heap_sweep(struct timer_heap *heap, bool (*take)(struct task *));
/* Gives back memory that a burst has left unused. */
void timer_heap_trim(struct timer_heap *heap, struct blocks *blocks);
void timer_heap_destroy(struct timer_heap *heap, struct blocks *blocks);

static inline int64_t timer_heap_earliest(const struct timer_heap *heap)
{
    return heap->count ? heap->entries[0].due : FILCH_FOREVER;
}

#endif
