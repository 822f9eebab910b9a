#include "queue/timer_heap.h"

#include <string.h>

enum { WAYS = 4, LEAST_CAPACITY = 64 };

static bool resize(struct timer_heap *heap, struct blocks *blocks, size_t capacity)
{
    size_t size = sizeof(struct block) + capacity * sizeof(struct timer_entry);
    struct block *block = block_allocate_dirty(blocks, size, 0);
    if (!block)
        return false;
    if (heap->count)
        memcpy(block + 1, heap->entries, heap->count * sizeof(struct timer_entry));
    block_free(blocks, heap->block);
    heap->block = block;
    heap->entries = (struct timer_entry *)(block + 1);
    heap->capacity = capacity;
    return true;
}

bool timer_heap_push(struct timer_heap *heap, struct blocks *blocks, struct timer_entry entry)
{
    if (heap->count == heap->capacity && !resize(heap, blocks, 2 * heap->count + LEAST_CAPACITY))
        return false;
    size_t hole = heap->count++;
    for (; hole && entry.due < heap->entries[(hole - 1) / WAYS].due; hole = (hole - 1) / WAYS)
        heap->entries[hole] = heap->entries[(hole - 1) / WAYS];
    heap->entries[hole] = entry;
    return true;
}

static void sift_down(struct timer_heap *heap, size_t hole, struct timer_entry entry)
{
    for (size_t first; (first = WAYS * hole + 1) < heap->count;) {
        size_t earliest = first;
        for (size_t child = first + 1; child < first + WAYS && child < heap->count; child++)
            if (heap->entries[child].due < heap->entries[earliest].due)
                earliest = child;
        if (entry.due <= heap->entries[earliest].due)
            break;
        heap->entries[hole] = heap->entries[earliest];
        hole = earliest;
    }
    heap->entries[hole] = entry;
}

struct task *timer_heap_pop(struct timer_heap *heap)
{
    struct task *task = heap->entries[0].task;
    heap->count--;
    sift_down(heap, 0, heap->entries[heap->count]);
    return task;
}

void timer_heap_sweep(struct timer_heap *heap, bool (*take)(struct task *))
{
    size_t kept = 0;
    for (size_t i = 0; i < heap->count; i++)
        if (!take(heap->entries[i].task))
            heap->entries[kept++] = heap->entries[i];
    heap->count = kept;
    for (size_t parents = (kept + WAYS - 2) / WAYS; parents > 0; parents--)
        sift_down(heap, parents - 1, heap->entries[parents - 1]);
}

void timer_heap_trim(struct timer_heap *heap, struct blocks *blocks)
{
    size_t ample = 2 * heap->count + LEAST_CAPACITY;
    if (heap->capacity > 4 * ample)
        resize(heap, blocks, ample);
}

void timer_heap_destroy(struct timer_heap *heap, struct blocks *blocks)
{
    block_free(blocks, heap->block);
}
