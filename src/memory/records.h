/* Records: the small objects behind groups, futures and tasks with options.
 *
 * One thread makes them and another frees them by the million, which is where malloc is slowest,
 * and a waiter may look at one that has just been freed, which malloc forbids. So they come from
 * slabs of one size each, with a bit per free record, and a slab is retired like any shared block.
 *
 * A thread takes all the free bits of a slab at once, under the heap's lock, and then allocates
 * from its copy, its *stock*. Freeing sets a bit and then raises the slab's count. It takes the
 * lock only if that makes a quarter of the records free, so that the slab is *worth taking* again,
 * or all of them, so that it is *empty* and may be retired.
 *
 * A slab may be dropped as soon as its count is full, so whoever needs the lock must keep it alive:
 * 1. A thread without a cache holds its count back until it has the lock. It must see the count
 *    before changing it, so it uses compare-and-swap.
 * 2. A crowd of workers would spend its time retrying that. So a cache is flushed by a plain
 *    addition, in a read section that begins while its records still keep the slab alive. If it
 *    then needs the lock, it may find the slab dropped, taken or listed already, and goes by
 *    what it finds. The heap is still there, since it is closed only once every cache is empty.
 *
 * Records may outlive their pool, which *closes* the heap as it is destroyed. Whoever frees the
 * last record of a closed heap is told so, and frees what is left of the pool.
 */
#ifndef FILCH_MEMORY_RECORDS_H
#define FILCH_MEMORY_RECORDS_H

#include "memory/blocks.h"

enum { RECORD_CLASSES = 6, RECORD_MAX_SIZE = 512, SLAB_WORDS = 16, RECORD_WRITE_AHEAD = 1024 };

/* Every record starts with this. It stays readable, in a read section, after the
 * record is freed. */
struct record {
    _Atomic(void *) state; /* NULL in a free record; task/task.h gives it meaning */
    _Atomic(uint64_t) refs;
    uint16_t offset; /* from the slab */
    uint16_t index;
    uint8_t size_class; /* the slab's, one load sooner */
};

struct slab {
    struct block block;
    struct record_heap *heap;
    uint16_t size_class, record_size, capacity;
    bool listed, is_dropped; /* under the heap's lock, like the links */
    struct slab *previous, *next;
    /* Raised after the bits are set, so it may lag behind them. */
    alignas(CACHE_LINE) _Atomic(int) free_count;
    _Atomic(uint64_t) free_bits[SLAB_WORDS];
};

struct record_heap {
    struct blocks *blocks;
    bool abandoned; /* in a forked child, where the lock may be held for ever */
    alignas(CACHE_LINE) pthread_mutex_t lock;
    struct slab *listed[RECORD_CLASSES]; /* the slabs that are worth taking */
    size_t slabs;
    bool is_closed;
};

struct free_record {
    struct record record;
    struct free_record *next;
};

/* One thread's. Zeroed, it is empty. */
struct record_cache {
    struct record_stock {
        struct free_record *recent; /* of `slab`, freed by this thread, newest first */
        struct slab *slab;
        uint32_t filled_words; /* a bit for each of `bits` that is not 0 */
        uint64_t bits[SLAB_WORDS];
    } stocks[RECORD_CLASSES];
    /* Records of some other slab that this thread has freed and not yet given back. */
    struct slab *freed_slab;
    unsigned freed_word;
    uint64_t freed_bits;
};

void record_heap_init(struct record_heap *heap, struct blocks *blocks);
/* Empty every cache first. True if every record is free; otherwise record_give_back will be. */
bool record_heap_close(struct record_heap *heap);

bool record_restock(struct record_cache *cache, struct record_heap *heap, unsigned size_class);
/* True if those were the last records of a closed heap. */
bool record_give_back(struct slab *slab, unsigned word, uint64_t bits);
/* Gives back what was freed. */
void record_cache_flush(struct record_cache *cache);
/* Gives back the stocks as well. */
void record_cache_empty(struct record_cache *cache);

static inline struct slab *record_slab(const struct record *record)
{
    return (struct slab *)(void *)((char *)record - record->offset);
}

static inline unsigned record_size_class(size_t size)
{
    return size <= 64    ? 0
           : size <= 96  ? 1
           : size <= 128 ? 2
           : size <= 192 ? 3
           : size <= 256 ? 4
                         : 5;
}

/* Whether record_allocate is sure to succeed, and to make no call. */
static inline bool record_is_in_stock(const struct record_cache *cache, size_t size)
{
    const struct record_stock *stock = &cache->stocks[record_size_class(size)];
    return stock->recent || likely(stock->filled_words);
}

/* At most RECORD_MAX_SIZE bytes, aligned to 32, and not cleared. NULL without memory. */
FORCE_INLINE struct record *record_allocate(struct record_cache *cache, struct record_heap *heap,
                                            size_t size)
{
    assert(size <= RECORD_MAX_SIZE);
    unsigned size_class = record_size_class(size);
    struct record_stock *stock = &cache->stocks[size_class];
    struct free_record *recent = stock->recent;
    if (recent) {
        stock->recent = recent->next;
        return &recent->record;
    }
    if (unlikely(!stock->filled_words) && !record_restock(cache, heap, size_class))
        return nullptr;
    unsigned word = (unsigned)__builtin_ctz(stock->filled_words);
    unsigned index = 64 * word + (unsigned)__builtin_ctzll(stock->bits[word]);
    stock->bits[word] &= stock->bits[word] - 1;
    if (!stock->bits[word])
        stock->filled_words &= stock->filled_words - 1;

    size_t offset = sizeof(struct slab) + (size_t)index * stock->slab->record_size;
    struct record *record = (struct record *)(void *)((char *)stock->slab + offset);
    /* Records come in address order, and were last written by whoever ran them. */
    prefetch_to_write(record, RECORD_WRITE_AHEAD);
    if (size > CACHE_LINE)
        prefetch_to_write(record, RECORD_WRITE_AHEAD + CACHE_LINE);
    if (size / 2 > CACHE_LINE)
        prefetch_to_write(record, RECORD_WRITE_AHEAD + 2 * CACHE_LINE);
    record->offset = (uint16_t)offset;
    record->index = (uint16_t)index;
    record->size_class = (uint8_t)size_class;
    return record;
}

/* True if it was the last record of a closed heap. */
static inline bool record_free_uncached(struct record *record)
{
    return record_give_back(record_slab(record), record->index / 64,
                            UINT64_C(1) << record->index % 64);
}

/* `cache` is the calling thread's, for the record's own heap. */
FORCE_INLINE void record_free(struct record_cache *cache, struct record *record)
{
    struct slab *slab = record_slab(record);
    unsigned word = record->index / 64;
    uint64_t bit = UINT64_C(1) << record->index % 64;
    struct record_stock *stock = &cache->stocks[record->size_class];
    /* An empty stock does not keep its slab alive, so the address may be another's by now. */
    if (stock->slab == slab && stock->filled_words) {
        ((struct free_record *)record)->next = stock->recent;
        stock->recent = (struct free_record *)record;
        return;
    }
    if (cache->freed_slab != slab || cache->freed_word != word) {
        record_cache_flush(cache);
        cache->freed_slab = slab;
        cache->freed_word = word;
    }
    cache->freed_bits |= bit;
}

/* Drops references, and is true if they were the last. */
static inline bool record_unref(struct record *record, uint64_t count)
{
    /* Each holder's use of the record comes before the last one frees it. */
    return atomic_load_explicit(&record->refs, memory_order_acquire) == count ||
           atomic_fetch_sub_explicit(&record->refs, count, memory_order_acq_rel) == count;
}

static inline void record_ref(struct record *record, uint64_t count)
{
    atomic_fetch_add_explicit(&record->refs, count, memory_order_relaxed);
}

#endif
