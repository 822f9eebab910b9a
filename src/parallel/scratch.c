/* Scratch: a list of states that only grows, each with a flag that says it is leased.
 *
 * A table of hints, indexed by a hash of the thread, leads each thread back to its last state, so
 * a lease usually writes one cache line that no other thread has seen. A wrong hint costs a search.
 */
#include "parallel/options.h"
#include "parallel/pool_memory.h"

#include <filch/scratch.h>

#include <string.h>

enum { HINT_BITS = 9 };

/* Stands on the cache line just ahead of its state. */
typedef struct lease {
    alignas(CACHE_LINE) _Atomic(bool) taken;
    struct lease *older;
} lease;

struct filch_scratch {
    pool_hold hold;
    size_t alignment; /* also where the state starts in its block */
    size_t block_size;
    int (*init)(void *ctx, void *state);
    void (*fini)(void *ctx, void *state);
    void *ctx;
    _Atomic(lease *) newest;
    _Atomic(lease *) hints[1 << HINT_BITS];
};

int filch_scratch_create(filch_pool *pool, filch_scratch **scratch, size_t size,
                         int (*init)(void *ctx, void *state), void (*fini)(void *ctx, void *state),
                         void *ctx)
{
    if (!scratch)
        return -EINVAL;
    *scratch = nullptr;
    if (size == 0 || size > PTRDIFF_MAX)
        return -EINVAL;
    pool_hold hold;
    int error;
    filch_scratch *made = pool_hold_allocate(pool, sizeof *made, &hold, &error);
    if (!made)
        return error;
    size_t alignment = alignment_for(size);
    *made = (filch_scratch){.hold = hold,
                            .alignment = alignment,
                            .block_size = alignment + round_up(size, CACHE_LINE),
                            .init = init,
                            .fini = fini,
                            .ctx = ctx};
    *scratch = made;
    return 0;
}

static _Atomic(lease *) *own_hint(filch_scratch *scratch)
{
    static thread_local char thread_mark;
    uint64_t hash = (uintptr_t)&thread_mark * UINT64_C(0x9e3779b97f4a7c15);
    return &scratch->hints[hash >> (64 - HINT_BITS)];
}

static lease *newest_lease(filch_scratch *scratch)
{
    /* Sees the whole list; pairs with the release in make_state. */
    return atomic_load_explicit(&scratch->newest, memory_order_acquire);
}

static bool try_take(lease *held)
{
    /* Sees what the last holder wrote; pairs with the release in filch_scratch_release. */
    if (atomic_load_explicit(&held->taken, memory_order_relaxed) ||
        atomic_exchange_explicit(&held->taken, true, memory_order_acquire))
        return false;
    annotate_acquire(held + 1);
    return true;
}

static void free_state(const filch_scratch *scratch, void *state)
{
    pool_release_block(scratch->hold.pool, (char *)state - scratch->alignment, scratch->block_size);
}

static int make_state(filch_scratch *scratch, lease **made)
{
    char *block = pool_allocate_block(scratch->hold.pool, scratch->block_size, scratch->alignment);
    if (!block)
        return -ENOMEM;
    void *state = block + scratch->alignment;
    memset(state, 0, scratch->block_size - scratch->alignment);
    int error = scratch->init ? scratch->init(scratch->ctx, state) : 0;
    if (error) {
        free_state(scratch, state);
        return error;
    }
    lease *held = *made = (lease *)state - 1;
    atomic_init(&held->taken, true);
    held->older = atomic_load_explicit(&scratch->newest, memory_order_relaxed);
    /* Publishes the lease; pairs with the acquire in newest_lease. */
    while (!atomic_compare_exchange_weak_explicit(&scratch->newest, &held->older, held,
                                                  memory_order_release, memory_order_relaxed))
        continue;
    return 0;
}

int filch_scratch_acquire(filch_scratch *scratch, void **state)
{
    if (!state)
        return -EINVAL;
    *state = nullptr;
    if (!scratch)
        return -EINVAL;
    _Atomic(lease *) *hint = own_hint(scratch);
    /* Threads may share a hint; pairs with the release below. */
    lease *held = atomic_load_explicit(hint, memory_order_acquire);
    if (!held || !try_take(held)) {
        held = newest_lease(scratch);
        while (held && !try_take(held))
            held = held->older;
        int error = held ? 0 : make_state(scratch, &held);
        if (error)
            return error;
        /* Publishes the lease; pairs with the acquire above. */
        atomic_store_explicit(hint, held, memory_order_release);
    }
    *state = held + 1;
    return 0;
}

void filch_scratch_release(filch_scratch *scratch, void *state)
{
    if (!scratch || !state)
        return;
    annotate_release(state);
    /* Publishes the state; pairs with the acquire in try_take. */
    atomic_store_explicit(&((lease *)state - 1)->taken, false, memory_order_release);
}

int filch_scratch_visit(filch_scratch *scratch, void (*visit)(void *ctx, void *state), void *ctx)
{
    if (!scratch || !visit)
        return -EINVAL;
    int error = 0;
    for (lease *held = newest_lease(scratch); held; held = held->older) {
        if (try_take(held)) {
            visit(ctx, held + 1);
            filch_scratch_release(scratch, held + 1);
        } else {
            error = -EBUSY;
        }
    }
    return error;
}

void filch_scratch_destroy(filch_scratch *scratch)
{
    if (!scratch)
        return;
    for (lease *held = newest_lease(scratch), *older; held; held = older) {
        older = held->older;
        if (scratch->fini)
            scratch->fini(scratch->ctx, held + 1);
        free_state(scratch, held + 1);
    }
    pool_hold_free(scratch->hold, scratch, sizeof *scratch);
}
