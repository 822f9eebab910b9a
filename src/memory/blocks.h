/* Blocks that other threads may be reading when their owner is done with them: rings, segments and
 * slabs.
 *
 * An owner retires a block instead of freeing it. Once enough has been retired the manager is
 * woken, and starts a thread that nobody depends on. That thread *sweeps*: it collects the retired
 * blocks, waits for a grace period (memory/reclaim.h), then keeps them for reuse, and frees those
 * that nobody has taken for a few sweeps.
 */
#ifndef FILCH_MEMORY_BLOCKS_H
#define FILCH_MEMORY_BLOCKS_H

#include "memory/allocator.h"
#include "memory/reclaim.h"
#include "sync/parker.h"

/* From this size up blocks are reused, and mapped, because freeing to malloc seldom returns memory
 * to the system. */
enum { BLOCK_SIZE = 64 * 1024 };

/* Every block starts with this. */
struct block {
    struct block *next;
    size_t size;
};

/* Those of BLOCK_SIZE are many, so they are kept apart from the few larger ones. */
enum { SPARE_KINDS = 2 };

struct spares {
    struct block *young, *old;
};

struct blocks {
    filch_allocator allocator;
    struct parker *manager;

    alignas(CACHE_LINE) _Atomic(struct block *) retired;
    _Atomic(size_t) retired_bytes;
    pthread_mutex_t spares_lock; /* taken only to allocate and to sweep */
    struct spares spares[SPARE_KINDS];
    struct block *collected; /* the sweeper's: they wait for a grace period */
    unsigned sweeps;
};

void blocks_init(struct blocks *blocks, const filch_allocator *allocator, struct parker *manager);
/* Frees all that was retired. No reader may be left. */
void blocks_destroy(struct blocks *blocks);

/* Zeroed but for its header; NULL if there is no memory. */
struct block *block_allocate(struct blocks *blocks, size_t size);
/* Like block_allocate, but only the first `zeroed` bytes are certain to be zero. */
struct block *block_allocate_dirty(struct blocks *blocks, size_t size, size_t zeroed);
/* For a block that no other thread can be reading. NULL does nothing. */
void block_free(struct blocks *blocks, struct block *block);
/* For a block that new readers can no longer reach. Lock-free. */
void block_retire(struct blocks *blocks, struct block *block);

bool blocks_want_sweep(const struct blocks *blocks);

/* The two halves of a sweep, for one thread at a time. */

/* True if there are blocks that need a grace period. */
bool blocks_collect(struct blocks *blocks);
/* The collected blocks stay as they are unless `had_grace`. True if it kept spares, which a later
 * sweep should free. */
bool blocks_recycle(struct blocks *blocks, bool had_grace);

#endif
