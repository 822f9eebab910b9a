/* A record goes from one user to the next without a race, and an empty slab is given up. */
#include "memory/records.h"

#include "queues.h"

struct payload {
    struct record record;
    int value;
};

static struct record_heap heap;
static struct record_cache caches[2];
static struct payload *payloads[2];

static struct payload *use_a_record(struct record_cache *cache)
{
    struct payload *payload = (struct payload *)record_allocate(cache, &heap, RECORD_MAX_SIZE);
    payload->value++;
    return payload;
}

static void use_and_free(void *record)
{
    struct payload *payload = record;
    payload->value++;
    if (record_free_uncached(&payload->record))
        blocks_destroy(&blocks);
}

static void close_heap(void)
{
    if (record_heap_close(&heap))
        blocks_destroy(&blocks);
}

static void open_heap(void)
{
    open_blocks();
    record_heap_init(&heap, &blocks);
    payloads[0] = use_a_record(&caches[0]);
    payloads[1] = use_a_record(&caches[0]);
    record_cache_empty(&caches[0]);
}

CHECK(record_is_reused_while_others_are_freed, 2, 2000)
{
    open_heap();
    int users[] = {model_start(use_and_free, payloads[0]), model_start(use_and_free, payloads[1])};
    model_explore();
    record_free(&caches[1], &use_a_record(&caches[1])->record);
    record_cache_empty(&caches[1]);
    model_join(users[0]);
    model_join(users[1]);
    close_heap();
    REQUIRE(model_bytes_in_use() == 0);
}

static void use_and_flush(void *number)
{
    size_t i = (size_t)number;
    payloads[i]->value++;
    record_free(&caches[i], &payloads[i]->record);
    record_cache_flush(&caches[i]);
}

/* Another slab on the list lets this one be dropped while a flush is on its way to the lock. */
CHECK(late_flush_finds_its_slab_dropped, 3, 2000)
{
    open_heap();
    struct record *others[64 * SLAB_WORDS];
    size_t count = 0;
    do
        others[count] = &use_a_record(&caches[0])->record;
    while (record_slab(others[count++]) == record_slab(&payloads[0]->record));
    record_cache_empty(&caches[0]);
    record_free_uncached(others[--count]);
    for (size_t i = 0; i < count; i++)
        record_free(&caches[0], others[i]);
    record_cache_flush(&caches[0]);
    int users[] = {model_start(use_and_flush, (void *)0), model_start(use_and_flush, (void *)1)};
    model_explore();
    struct record_cache own = {};
    record_free(&own, &use_a_record(&own)->record);
    record_cache_empty(&own);
    model_join(users[0]);
    model_join(users[1]);
    close_heap();
    REQUIRE(model_bytes_in_use() == 0);
}

CHECK(last_record_frees_a_closed_heap, 3, 2000)
{
    open_heap();
    int users[] = {model_start(use_and_free, payloads[0]), model_start(use_and_free, payloads[1])};
    model_explore();
    close_heap();
    model_join(users[0]);
    model_join(users[1]);
    REQUIRE(model_bytes_in_use() == 0);
}
