#include "memory/blocks.h"

#include <string.h>

#include "platform/annotate.h"
#include "policy/batching.h"

void blocks_init(struct blocks *blocks, const filch_allocator *allocator, struct parker *manager)
{
    blocks->allocator = *allocator;
    blocks->manager = manager;
    pthread_mutex_init(&blocks->spares_lock, nullptr);
}

static bool is_mapped(const struct blocks *blocks, size_t size)
{
    return size >= BLOCK_SIZE && !blocks->allocator.allocate && !leaks_are_checked();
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
static struct spares *spares_for(struct blocks *blocks, size_t size)
{
    return size < BLOCK_SIZE ? nullptr : &blocks->spares[size > BLOCK_SIZE];
}

static struct block *pop_sized(struct block **list, size_t size)
{
    while (*list && (*list)->size != size)
        list = &(*list)->next;
    return pop(list);
}

/* Never waits for the lock, so that a frozen thread stops nobody. */
static struct block *take_spare(struct blocks *blocks, size_t size)
{
    struct spares *spares = spares_for(blocks, size);
    if (!spares || pthread_mutex_trylock(&blocks->spares_lock) != 0)
        return nullptr;
    struct block *block = pop_sized(&spares->young, size);
    if (!block)
        block = pop_sized(&spares->old, size);
    pthread_mutex_unlock(&blocks->spares_lock);
    return block;
}

struct block *block_allocate_dirty(struct blocks *blocks, size_t size, size_t zeroed)
{
    struct block *block = take_spare(blocks, size);
    if (!block && is_mapped(blocks, size)) {
        block = pages_allocate(size);
        zeroed = 0;
    } else if (!block) {
        block = memory_allocate(&blocks->allocator, size);
    }
    if (!block)
        return nullptr;
    memset(block, 0, zeroed);
    block->size = size;
    return block;
}

struct block *block_allocate(struct blocks *blocks, size_t size)
{
    return block_allocate_dirty(blocks, size, size);
}

void block_free(struct blocks *blocks, struct block *block)
{
    if (block && is_mapped(blocks, block->size))
        pages_release(block, block->size);
    else if (block)
        memory_release(&blocks->allocator, block, block->size);
}

static void free_list(struct blocks *blocks, struct block *list)
{
    while (list)
        block_free(blocks, pop(&list));
}

void blocks_destroy(struct blocks *blocks)
{
    annotate_acquire(&blocks->retired);
    free_list(blocks, atomic_load_explicit(&blocks->retired, memory_order_relaxed));
    free_list(blocks, blocks->collected);
    for (size_t kind = 0; kind < SPARE_KINDS; kind++) {
        free_list(blocks, blocks->spares[kind].young);
        free_list(blocks, blocks->spares[kind].old);
    }
    pthread_mutex_destroy(&blocks->spares_lock);
}

void block_retire(struct blocks *blocks, struct block *block)
{
    size_t size = block->size;
    annotate_release(&blocks->retired);
    block->next = atomic_load_explicit(&blocks->retired, memory_order_relaxed);
    /* Publishes the owner's last use of the block; pairs with the acquire in blocks_collect. */
    while (!atomic_compare_exchange_weak_explicit(&blocks->retired, &block->next, block,
                                                  memory_order_release, memory_order_relaxed))
        continue;
    /* Keeps the push before the count; pairs with the acquire in blocks_collect. */
    size_t before = atomic_fetch_add_explicit(&blocks->retired_bytes, size, memory_order_release);
    if (before < LEAST_SWEPT_BYTES && before + size >= LEAST_SWEPT_BYTES)
        parker_release(blocks->manager);
}

bool blocks_want_sweep(const struct blocks *blocks)
{
    return atomic_load_explicit(&blocks->retired_bytes, memory_order_relaxed) >= LEAST_SWEPT_BYTES;
}

bool blocks_collect(struct blocks *blocks)
{
    /* Both pair with the releases in block_retire. */
    atomic_exchange_explicit(&blocks->retired_bytes, 0, memory_order_acquire);
    struct block *retired =
        atomic_exchange_explicit(&blocks->retired, nullptr, memory_order_acquire);
    annotate_acquire(&blocks->retired);
    while (retired)
        push(&blocks->collected, pop(&retired));
    return blocks->collected != nullptr;
}

bool blocks_recycle(struct blocks *blocks, bool had_grace)
{
    struct block *small = nullptr, *expired[SPARE_KINDS] = {nullptr};
    bool keeps = false;
    pthread_mutex_lock(&blocks->spares_lock);
    bool ages = ++blocks->sweeps % SWEEPS_PER_GENERATION == 0;
    for (size_t kind = 0; kind < SPARE_KINDS; kind++) {
        struct spares *spares = &blocks->spares[kind];
        if (ages) {
            expired[kind] = spares->old;
            *spares = (struct spares){.old = spares->young};
        }
        keeps |= spares->young || spares->old;
    }
    while (had_grace && blocks->collected) {
        struct block *block = pop(&blocks->collected);
        struct spares *spares = spares_for(blocks, block->size);
        push(spares ? &spares->young : &small, block);
        keeps |= spares != nullptr;
    }
    pthread_mutex_unlock(&blocks->spares_lock);

    free_list(blocks, small);
    for (size_t kind = 0; kind < SPARE_KINDS; kind++)
        free_list(blocks, expired[kind]);
    return keeps;
}
