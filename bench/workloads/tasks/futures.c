/* Futures, in bulk and one at a time. No rival has a C future, so each gets the usual one: a mutex
 * and a condition variable per result.
 */
#include "support/pooling.h"

#include <filch.h>

#include <pthread.h>
#include <stdlib.h>

enum { BULK = 1000000, ROUND_TRIPS = 10000 };

typedef struct {
    void *(*start)(uint64_t input);
    uint64_t (*collect)(void *future); /* waits, and frees the future */
} future_kind;

static void *triple(void *input)
{
    return tally_number(3 * (uintptr_t)input);
}

static filch_pool *own_pool;

static void *start_filch(uint64_t input)
{
    filch_future *future;
    BENCH_CHECK(filch_async(own_pool, &future, triple, tally_number(input)));
    return future;
}

static uint64_t collect_filch(void *future)
{
    void *result;
    BENCH_CHECK(filch_future_get(future, &result, FILCH_FOREVER));
    filch_future_release(future);
    return (uintptr_t)result;
}

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t finished;
    bool ready;
    void *value; /* the input, then the result */
} classic_future;

static bench_pool rival_pool;

static void complete_classic(void *arg)
{
    classic_future *future = arg;
    future->value = triple(future->value);
    pthread_mutex_lock(&future->lock);
    future->ready = true;
    pthread_cond_signal(&future->finished); /* under the lock, since the waiter frees it */
    pthread_mutex_unlock(&future->lock);
}

static void *start_classic(uint64_t input)
{
    classic_future *future = bench_need("memory", malloc(sizeof *future));
    *future = (classic_future){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false,
                               tally_number(input)};
    rival_pool.ops->submit(rival_pool.handle, future);
    return future;
}

static uint64_t collect_classic(void *arg)
{
    classic_future *future = arg;
    pthread_mutex_lock(&future->lock);
    while (!future->ready)
        pthread_cond_wait(&future->finished, &future->lock);
    pthread_mutex_unlock(&future->lock);
    uint64_t result = (uintptr_t)future->value;
    free(future);
    return result;
}

/* Makes `at_once` futures, collects them, and so on up to `total`. */
static void measure(bench_sample *sample, future_kind kind, size_t total, size_t at_once)
{
    void **futures = bench_alloc(at_once, sizeof *futures);
    bench_start(sample);
    for (size_t first = 0; first < total; first += at_once) {
        for (size_t i = 0; i < at_once; i++)
            futures[i] = kind.start(first + i);
        for (size_t i = 0; i < at_once; i++)
            bench_expect("a future's result", kind.collect(futures[i]), 3 * (first + i));
    }
    sample->values[0] = bench_stop(sample) / (double)total;
    free(futures);
}

static void measure_filch(bench_sample *sample, size_t total, size_t at_once)
{
    BENCH_CHECK(filch_pool_create(&own_pool, &(filch_config){.parallelism = sample->threads}));
    measure(sample, (future_kind){start_filch, collect_filch}, total, at_once);
    BENCH_CHECK(filch_pool_destroy(own_pool));
}

static void measure_rival(bench_sample *sample, size_t total, size_t at_once)
{
    rival_pool = bench_pool_open(sample, complete_classic, 0);
    measure(sample, (future_kind){start_classic, collect_classic}, total, at_once);
    bench_pool_close(rival_pool);
}

static void bulk_filch(bench_sample *sample)
{
    measure_filch(sample, bench_scaled(sample, BULK), bench_scaled(sample, BULK));
}

static void bulk_rival(bench_sample *sample)
{
    measure_rival(sample, bench_scaled(sample, BULK), bench_scaled(sample, BULK));
}

static void round_trip_filch(bench_sample *sample)
{
    measure_filch(sample, bench_scaled(sample, ROUND_TRIPS), 1);
}

static void round_trip_rival(bench_sample *sample)
{
    measure_rival(sample, bench_scaled(sample, ROUND_TRIPS), 1);
}

/* clang-format off */
BENCH_WORKLOAD(bulk,
    .name = "futures-bulk",
    .family = "tasks",
    .summary = "make a million futures, then collect them",
    .metrics = {{"time", "ns/future"}},
    .targets = {{BENCH_RATIO, 5, "mutex"}},
    .entries = {{"filch", bulk_filch}, BENCH_POOL_RIVALS(bulk_rival)})

BENCH_WORKLOAD(round_trip,
    .name = "future-round-trip",
    .family = "tasks",
    .summary = "make one future and wait for it",
    .quick = true,
    .metrics = {{"time", "ns/future"}},
    .targets = {{BENCH_RATIO, 2}},
    .entries = {{"filch", round_trip_filch}, BENCH_POOL_RIVALS(round_trip_rival)})
/* clang-format on */
