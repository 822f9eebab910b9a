#include "queue/reclaim.h"

#include <string.h>
#include <urcu/urcu-bp.h>

#include "base/annotate.h"

enum { SWEEP_THRESHOLD = 8 * BLOCK_SIZE, SWEEPS_PER_GENERATION = 3 };

void reclaim_init(struct reclaim *reclaim, const filch_allocator *allocator, bool forked,
                  void (*ring_bell)(struct reclaim *))
{
    reclaim->allocator = *allocator;
    reclaim->count_readers = forked || barrier_was_revoked();
    reclaim->ring_bell = ring_bell;
    pthread_mutex_init(&reclaim->spares_lock, NULL);
}

static bool is_mapped(const struct reclaim *reclaim, size_t size)
{
    return size >= BLOCK_SIZE && !reclaim->allocator.allocate && !leaks_are_checked();
}

static struct block *pop(struct block **list)
{
    struct block *block = *list;
    if (block)
        *list = block->next;
    return block;
}

static void push(struct block **list, struct block *block)
{
    block->next = *list;
    *list = block;
}

/* NULL for a block too small to be worth keeping. */
static struct spares *spares_for(struct reclaim *reclaim, size_t size)
{
    return size < BLOCK_SIZE ? NULL : &reclaim->spares[size > BLOCK_SIZE];
}

static struct block *pop_sized(struct block **list, size_t size)
{
    while (*list && (*list)->size != size)
        list = &(*list)->next;
    return pop(list);
}

/* Never waits for the lock, so that a frozen thread stops nobody. */
static struct block *take_spare(struct reclaim *reclaim, size_t size)
{
    struct spares *spares = spares_for(reclaim, size);
    if (!spares || pthread_mutex_trylock(&reclaim->spares_lock) != 0)
        return NULL;
    struct block *block = pop_sized(&spares->young, size);
    if (!block)
        block = pop_sized(&spares->old, size);
    pthread_mutex_unlock(&reclaim->spares_lock);
    return block;
}

struct block *block_allocate_dirty(struct reclaim *reclaim, size_t size, size_t zeroed)
{
    struct block *block = take_spare(reclaim, size);
    if (!block && is_mapped(reclaim, size)) {
        block = pages_allocate(size);
        zeroed = 0;
    } else if (!block) {
        block = memory_allocate(&reclaim->allocator, size);
    }
    if (!block)
        return NULL;
    memset(block, 0, zeroed);
    block->size = size;
    return block;
}

struct block *block_allocate(struct reclaim *reclaim, size_t size)
{
    return block_allocate_dirty(reclaim, size, size);
}

void block_free(struct reclaim *reclaim, struct block *block)
{
    if (block && is_mapped(reclaim, block->size))
        pages_release(block, block->size);
    else if (block)
        memory_release(&reclaim->allocator, block, block->size);
}

static void free_list(struct reclaim *reclaim, struct block *list)
{
    while (list)
        block_free(reclaim, pop(&list));
}

void reclaim_destroy(struct reclaim *reclaim)
{
    annotate_acquire(&reclaim->retired);
    free_list(reclaim, atomic_load_explicit(&reclaim->retired, memory_order_relaxed));
    for (size_t kind = 0; kind < SPARE_KINDS; kind++) {
        free_list(reclaim, reclaim->spares[kind].young);
        free_list(reclaim, reclaim->spares[kind].old);
    }
    pthread_mutex_destroy(&reclaim->spares_lock);
}

void block_retire(struct reclaim *reclaim, struct block *block)
{
    size_t size = block->size;
    annotate_release(&reclaim->retired);
    block->next = atomic_load_explicit(&reclaim->retired, memory_order_relaxed);
    /* Publishes the owner's last use of the block; pairs with the acquire in reclaim_sweep. */
    while (!atomic_compare_exchange_weak_explicit(&reclaim->retired, &block->next, block,
                                                  memory_order_release, memory_order_relaxed))
        continue;
    /* Keeps the push before the count; pairs with the acquire in reclaim_sweep. */
    size_t before = atomic_fetch_add_explicit(&reclaim->retired_bytes, size, memory_order_release);
    if (before < SWEEP_THRESHOLD && before + size >= SWEEP_THRESHOLD)
        reclaim->ring_bell(reclaim);
}

unsigned reclaim_count_in(struct reclaim *reclaim)
{
    unsigned phase = atomic_load_explicit(&reclaim->phase, memory_order_relaxed);
    atomic_fetch_add_explicit(&reclaim->readers[phase], 1, memory_order_relaxed);
    /* Orders the count before the reads; pairs with the fence in outwait_counted_readers. */
    fence_after_rmw();
    return phase;
}

void reclaim_count_out(struct reclaim *reclaim, unsigned section)
{
    annotate_release(&reclaim->phase);
    /* Ends the reads; pairs with the acquire in outwait_counted_readers. */
    atomic_fetch_sub_explicit(&reclaim->readers[section], 1, memory_order_release);
}

unsigned reclaim_read_begin(struct reclaim *reclaim)
{
    if (unlikely(reclaim->count_readers))
        return reclaim_count_in(reclaim);
    urcu_bp_read_lock();
    return 0;
}

void reclaim_read_end(struct reclaim *reclaim, unsigned section)
{
    annotate_foreign_release(&reclaim->phase);
    if (likely(!reclaim->count_readers))
        urcu_bp_read_unlock();
    else
        reclaim_count_out(reclaim, section);
}

/* New readers are steered to the other count, so each of the two drains in its turn. */
static void outwait_counted_readers(struct reclaim *reclaim)
{
    fence_full();
    for (int turn = 0; turn < 2; turn++) {
        unsigned old = atomic_fetch_xor_explicit(&reclaim->phase, 1, memory_order_relaxed);
        /* Pairs with the release in reclaim_count_out. */
        while (atomic_load_explicit(&reclaim->readers[old], memory_order_acquire))
            thread_yield();
    }
}

bool reclaim_wants_sweep(const struct reclaim *reclaim)
{
    return atomic_load_explicit(&reclaim->retired_bytes, memory_order_relaxed) >= SWEEP_THRESHOLD;
}

/* Returns the retired blocks once no reader can hold one. */
static struct block *await_retired(struct reclaim *reclaim)
{
    /* If the barrier is refused the blocks stay, and the next ring of the bell tries again. */
    atomic_exchange_explicit(&reclaim->retired_bytes, 0, memory_order_acquire);
    if (!atomic_load_explicit(&reclaim->retired, memory_order_relaxed) ||
        (!reclaim->count_readers && barrier_was_revoked()))
        return NULL;

    /* Pairs with the release in block_retire. */
    struct block *retired = atomic_exchange_explicit(&reclaim->retired, NULL, memory_order_acquire);
    outwait_counted_readers(reclaim);
    if (!reclaim->count_readers)
        urcu_bp_synchronize_rcu();
    annotate_acquire(&reclaim->retired);
    annotate_foreign_acquire(&reclaim->phase);
    return retired;
}

bool reclaim_sweep(struct reclaim *reclaim)
{
    struct block *retired = await_retired(reclaim), *small = NULL, *expired[SPARE_KINDS] = {NULL};
    bool keeps = false;
    pthread_mutex_lock(&reclaim->spares_lock);
    bool ages = ++reclaim->sweeps % SWEEPS_PER_GENERATION == 0;
    for (size_t kind = 0; kind < SPARE_KINDS; kind++) {
        struct spares *spares = &reclaim->spares[kind];
        if (ages) {
            expired[kind] = spares->old;
            *spares = (struct spares){.old = spares->young};
        }
        keeps |= spares->young || spares->old;
    }
    while (retired) {
        struct block *block = pop(&retired);
        struct spares *spares = spares_for(reclaim, block->size);
        push(spares ? &spares->young : &small, block);
        keeps |= spares != NULL;
    }
    pthread_mutex_unlock(&reclaim->spares_lock);

    free_list(reclaim, small);
    for (size_t kind = 0; kind < SPARE_KINDS; kind++)
        free_list(reclaim, expired[kind]);
    return keeps;
}
