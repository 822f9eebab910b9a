#include "memory/records.h"

#include "memory/reclaim.h"
#include "platform/annotate.h"

static const uint16_t class_sizes[RECORD_CLASSES] = {64, 96, 128, 192, 256, RECORD_MAX_SIZE};

void record_heap_init(struct record_heap *heap, struct blocks *blocks)
{
    heap->blocks = blocks;
    pthread_mutex_init(&heap->lock, nullptr);
}

static int worth_taking(const struct slab *slab)
{
    return slab->capacity / 4;
}

static void list(struct slab *slab)
{
    struct slab **first = &slab->heap->listed[slab->size_class];
    slab->previous = nullptr;
    slab->next = *first;
    if (*first)
        (*first)->previous = slab;
    *first = slab;
    slab->listed = true;
}

static void unlist(struct slab *slab)
{
    *(slab->previous ? &slab->previous->next : &slab->heap->listed[slab->size_class]) = slab->next;
    if (slab->next)
        slab->next->previous = slab->previous;
    slab->listed = false;
}

static bool is_empty(const struct slab *slab)
{
    /* Pairs with the releases in record_give_back and record_cache_flush. */
    return atomic_load_explicit(&slab->free_count, memory_order_acquire) == slab->capacity;
}

static void drop(struct slab *slab)
{
    struct record_heap *heap = slab->heap;
    unlist(slab);
    slab->is_dropped = true;
    heap->slabs--;
    annotate_acquire(slab);
    block_retire(heap->blocks, &slab->block);
}

/* True if the heap is finished. */
static bool unlock(struct record_heap *heap)
{
    bool is_finished = heap->is_closed && heap->slabs == 0;
    pthread_mutex_unlock(&heap->lock);
    if (is_finished)
        pthread_mutex_destroy(&heap->lock);
    return is_finished;
}

bool record_heap_close(struct record_heap *heap)
{
    pthread_mutex_lock(&heap->lock);
    heap->is_closed = true;
    for (size_t size_class = 0; size_class < RECORD_CLASSES; size_class++) {
        for (struct slab *slab = heap->listed[size_class], *next; slab; slab = next) {
            next = slab->next;
            if (is_empty(slab))
                drop(slab);
        }
    }
    return unlock(heap);
}

static void stock_word(struct record_stock *stock, unsigned word, uint64_t bits)
{
    stock->bits[word] = bits;
    stock->filled_words |= (uint32_t)(bits != 0) << word;
}

static bool stock_from_listed(struct record_stock *stock, struct record_heap *heap,
                              unsigned size_class)
{
    pthread_mutex_lock(&heap->lock);
    struct slab *slab = heap->listed[size_class];
    if (slab) {
        int taken = 0;
        for (unsigned word = 0; word < SLAB_WORDS; word++) {
            /* Pairs with the release in set_free_bits. */
            stock_word(stock, word,
                       atomic_exchange_explicit(&slab->free_bits[word], 0, memory_order_acquire));
            taken += __builtin_popcountll(stock->bits[word]);
        }
        int before = atomic_fetch_sub_explicit(&slab->free_count, taken, memory_order_relaxed);
        if (before - taken < worth_taking(slab))
            unlist(slab);
        stock->slab = slab;
        annotate_acquire(slab);
    }
    pthread_mutex_unlock(&heap->lock);
    return slab != nullptr;
}

bool record_restock(struct record_cache *cache, struct record_heap *heap, unsigned size_class)
{
    struct record_stock *stock = &cache->stocks[size_class];
    if (stock_from_listed(stock, heap, size_class))
        return true;

    struct slab *slab = (struct slab *)block_allocate_dirty(heap->blocks, BLOCK_SIZE, sizeof *slab);
    if (!slab)
        return false;
    slab->heap = heap;
    slab->size_class = (uint16_t)size_class;
    slab->record_size = class_sizes[size_class];
    slab->capacity = (uint16_t)((BLOCK_SIZE - sizeof *slab) / slab->record_size);
    for (unsigned word = 0; 64 * word < slab->capacity; word++) {
        unsigned left = slab->capacity - 64 * word;
        stock_word(stock, word, left < 64 ? (UINT64_C(1) << left) - 1 : UINT64_MAX);
    }
    stock->slab = slab;
    pthread_mutex_lock(&heap->lock);
    heap->slabs++;
    pthread_mutex_unlock(&heap->lock);
    return true;
}

/* Adds `freed` to the count, and lists or drops the slab if the count calls for it. */
static bool count_under_lock(struct slab *slab, int freed)
{
    struct record_heap *heap = slab->heap;
    if (heap->abandoned)
        return false;
    pthread_mutex_lock(&heap->lock);
    if (slab->is_dropped)
        return unlock(heap);
    int count = freed + atomic_fetch_add_explicit(&slab->free_count, freed, memory_order_relaxed);
    if (!slab->listed && count >= worth_taking(slab))
        list(slab);
    /* The only slab on a list stays, to spare a steady flow from making one each time. */
    if (slab->listed && is_empty(slab) && (slab->previous || slab->next || heap->is_closed))
        drop(slab);
    return unlock(heap);
}

static bool needs_lock(const struct slab *slab, int count, int freed)
{
    return count + freed == slab->capacity ||
           (count < worth_taking(slab) && count + freed >= worth_taking(slab));
}

/* Returns how many there are. */
static int set_free_bits(struct slab *slab, unsigned word, uint64_t bits)
{
    annotate_release(slab);
    /* Ends the use of the records; pairs with the acquire in stock_from_listed. */
    atomic_fetch_or_explicit(&slab->free_bits[word], bits, memory_order_release);
    return bits & (bits - 1) ? __builtin_popcountll(bits) : 1;
}

bool record_give_back(struct slab *slab, unsigned word, uint64_t bits)
{
    int freed = set_free_bits(slab, word, bits);
    int count = atomic_load_explicit(&slab->free_count, memory_order_relaxed);
    do {
        if (needs_lock(slab, count, freed))
            return count_under_lock(slab, freed);
        /* Ends the use of the slab; pairs with the acquire in is_empty. */
    } while (!atomic_compare_exchange_weak_explicit(&slab->free_count, &count, count + freed,
                                                    memory_order_release, memory_order_relaxed));
    return false;
}

void record_cache_flush(struct record_cache *cache)
{
    if (!cache->freed_bits)
        return;
    struct slab *slab = cache->freed_slab;
    unsigned section = read_section_begin();
    int freed = set_free_bits(slab, cache->freed_word, cache->freed_bits);
    /* Ends the use of the slab; pairs with the acquire in is_empty. */
    int count = atomic_fetch_add_explicit(&slab->free_count, freed, memory_order_release);
    if (needs_lock(slab, count, freed))
        count_under_lock(slab, 0);
    read_section_end(section);
    cache->freed_bits = 0;
}

void record_cache_empty(struct record_cache *cache)
{
    record_cache_flush(cache);
    for (size_t size_class = 0; size_class < RECORD_CLASSES; size_class++) {
        struct record_stock *stock = &cache->stocks[size_class];
        for (; stock->recent; stock->recent = stock->recent->next)
            stock->bits[stock->recent->record.index / 64] |= UINT64_C(1)
                                                             << stock->recent->record.index % 64;
        for (unsigned word = 0; word < SLAB_WORDS; word++) {
            if (stock->bits[word])
                record_give_back(stock->slab, word, stock->bits[word]);
            stock->bits[word] = 0;
        }
        stock->filled_words = 0;
    }
}
