/* An allocator for pools that counts, checks what it is given back, and fails on request. */
#ifndef TESTS_ALLOCATOR_H
#define TESTS_ALLOCATOR_H

#include <filch.h>

#include <stdatomic.h>

/* Starts zeroed. */
typedef struct {
    atomic_long requests; /* refused ones included */
    atomic_long refusals;
    atomic_long live_blocks;
    atomic_long live_bytes;
    atomic_long peak_bytes;
    atomic_long refuse_from; /* the first request to refuse, counting from 1; 0 for none */
} test_heap;

/* POOL(.allocator = heap_allocator(&heap)) */
filch_allocator heap_allocator(test_heap *heap);

/* Grants this many more requests, and refuses the rest until heap_recover(). */
void heap_fail_after(test_heap *heap, long requests);
void heap_recover(test_heap *heap);

#endif
