/* Allocation through a pool's allocator. Blocks are aligned to a cache line. */
#ifndef FILCH_MEMORY_ALLOCATOR_H
#define FILCH_MEMORY_ALLOCATOR_H

#include <filch/pool.h>

/* A zeroed allocator means malloc. Both return NULL when there is no memory. */
void *memory_allocate(const filch_allocator *allocator, size_t size);
void *memory_allocate_zeroed(const filch_allocator *allocator, size_t size);

/* `alignment` is a power of two, and at least the size of a pointer. */
void *memory_allocate_aligned(const filch_allocator *allocator, size_t size, size_t alignment);

/* NULL does nothing. The allocator may lie inside the block. */
void memory_release(const filch_allocator *allocator, void *block, size_t size);

#endif
