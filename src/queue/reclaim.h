/* Blocks that other threads may be reading when their owner is done with them: rings, segments and
 * slabs.
 *
 * A reader brackets its reads with reclaim_read_begin and reclaim_read_end, and runs no user code
 * between them. An owner retires a block instead of freeing it. Once enough has been retired the
 * bell rings, and a thread that nobody depends on sweeps: it waits for a grace period of liburcu,
 * then keeps the blocks for reuse, and frees those that nobody has taken for a few sweeps.
 *
 * Where liburcu would hang or abort (a forked child, a sandbox that took membarrier away), readers
 * are counted instead. That is slower on many cores, and as safe.
 */
#ifndef FILCH_QUEUE_RECLAIM_H
#define FILCH_QUEUE_RECLAIM_H

#include "base/memory.h"
#include "platform/platform.h"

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

struct reclaim {
    filch_allocator allocator;
    bool count_readers;
    void (*ring_bell)(struct reclaim *reclaim);

    alignas(CACHE_LINE) _Atomic(struct block *) retired;
    _Atomic(size_t) retired_bytes;
    pthread_mutex_t spares_lock; /* taken only to allocate and to sweep */
    struct spares spares[SPARE_KINDS];
    unsigned sweeps;

    alignas(CACHE_LINE) _Atomic(unsigned) phase;
    _Atomic(unsigned) readers[2];
};

void reclaim_init(struct reclaim *reclaim, const filch_allocator *allocator, bool forked,
                  void (*ring_bell)(struct reclaim *));
/* Frees all that was retired. No reader may be left. */
void reclaim_destroy(struct reclaim *reclaim);

/* Zeroed but for its header; NULL if there is no memory. */
struct block *block_allocate(struct reclaim *reclaim, size_t size);
/* Like block_allocate, but only the first `zeroed` bytes are certain to be zero. */
struct block *block_allocate_dirty(struct reclaim *reclaim, size_t size, size_t zeroed);
/* For a block that no other thread can be reading. NULL does nothing. */
void block_free(struct reclaim *reclaim, struct block *block);
/* For a block that new readers can no longer reach. Lock-free. */
void block_retire(struct reclaim *reclaim, struct block *block);

/* Pass the result to reclaim_read_end. Sections nest. */
unsigned reclaim_read_begin(struct reclaim *reclaim);
void reclaim_read_end(struct reclaim *reclaim, unsigned section);

/* A counted section in any pool. Unlike a thread's first with liburcu, it takes no lock. */
unsigned reclaim_count_in(struct reclaim *reclaim);
void reclaim_count_out(struct reclaim *reclaim, unsigned section);

bool reclaim_wants_sweep(const struct reclaim *reclaim);
/* One thread at a time. It may wait for as long as any reader in the process stays in its section.
 * True if it kept blocks, which a later sweep should free. */
bool reclaim_sweep(struct reclaim *reclaim);

#endif
