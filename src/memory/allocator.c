#include "memory/allocator.h"

#include <stdlib.h>
#include <string.h>

#include "base/atomics.h"
#include "platform/libc.h"

void *memory_allocate_aligned(const filch_allocator *allocator, size_t size, size_t alignment)
{
    if (allocator->allocate)
        return allocator->allocate(allocator->context, size, alignment);
    return aligned_allocate(size, alignment);
}

void *memory_allocate(const filch_allocator *allocator, size_t size)
{
    return memory_allocate_aligned(allocator, size, CACHE_LINE);
}

void *memory_allocate_zeroed(const filch_allocator *allocator, size_t size)
{
    void *block = memory_allocate(allocator, size);
    return block ? memset(block, 0, size) : nullptr;
}

void memory_release(const filch_allocator *allocator, void *block, size_t size)
{
    if (block && allocator->release)
        allocator->release(allocator->context, block, size);
    else
        aligned_release(block);
}
