/* All counting is relaxed, so that it hides no race from ThreadSanitizer. */
#include "support/allocator.h"

#include "support/aligned.h"
#include "support/test.h"

#include <string.h>

/* Lies just before each block. */
typedef struct {
    void *start;
    size_t size;
} block_header;

static long add(atomic_long *counter, long amount)
{
    return atomic_fetch_add_explicit(counter, amount, memory_order_relaxed) + amount;
}

static void raise_to(atomic_long *peak, long value)
{
    long seen = atomic_load_explicit(peak, memory_order_relaxed);
    while (seen < value && !atomic_compare_exchange_weak_explicit(
                               peak, &seen, value, memory_order_relaxed, memory_order_relaxed))
        continue;
}

static void *allocate(void *context, size_t size, size_t alignment)
{
    test_heap *heap = context;
    REQUIRE(alignment > 0 && (alignment & (alignment - 1)) == 0);

    long request = add(&heap->requests, 1);
    long refuse_from = atomic_load_explicit(&heap->refuse_from, memory_order_relaxed);
    if (refuse_from > 0 && request >= refuse_from) {
        add(&heap->refusals, 1);
        return nullptr;
    }

    size_t offset = alignment > sizeof(block_header) ? alignment : sizeof(block_header);
    void *start = aligned_allocate(offset + size, offset);
    REQUIRE(start);
    block_header *block = (void *)((char *)start + offset);
    block[-1] = (block_header){start, size};
    /* Nothing may rely on fresh memory being zero. */
    memset(block, 0xA5, size);
    add(&heap->live_blocks, 1);
    raise_to(&heap->peak_bytes, add(&heap->live_bytes, (long)size));
    return block;
}

static void release(void *context, void *block, size_t size)
{
    test_heap *heap = context;
    block_header header = ((block_header *)block)[-1];
    REQUIRE_EQ(size, header.size);
    aligned_release(header.start);
    add(&heap->live_blocks, -1);
    add(&heap->live_bytes, -(long)size);
}

filch_allocator heap_allocator(test_heap *heap)
{
    return (filch_allocator){.allocate = allocate, .release = release, .context = heap};
}

void heap_fail_after(test_heap *heap, long requests)
{
    heap->refuse_from = heap->requests + requests + 1;
}

void heap_recover(test_heap *heap)
{
    heap->refuse_from = 0;
}
