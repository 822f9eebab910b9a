#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/atomics.h"

void *memory_allocate_aligned(const filch_allocator *allocator, size_t size, size_t alignment)
{
    if (allocator->allocate)
        return allocator->allocate(allocator->context, size, alignment);
    void *block;
    return posix_memalign(&block, alignment, size) == 0 ? block : NULL;
}

void *memory_allocate(const filch_allocator *allocator, size_t size)
{
    return memory_allocate_aligned(allocator, size, CACHE_LINE);
}

void *memory_allocate_zeroed(const filch_allocator *allocator, size_t size)
{
    void *block = memory_allocate(allocator, size);
    return block ? memset(block, 0, size) : NULL;
}

void memory_release(const filch_allocator *allocator, void *block, size_t size)
{
    if (block && allocator->release)
        allocator->release(allocator->context, block, size);
    else
        free(block);
}
