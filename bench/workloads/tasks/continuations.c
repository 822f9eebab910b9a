/* A chain of continuations behind one promise, which no rival's C interface offers. */
#include "bench.h"

#include <filch.h>

enum { USUAL_LINKS = 1000000 };

static void *add_one(void *unused, void *result, int status)
{
    (void)unused;
    bench_check("the link before", status);
    return (void *)((uintptr_t)result + 1);
}

static void run(bench_sample *sample)
{
    size_t links = bench_scaled(sample, USUAL_LINKS);
    filch_pool *pool;
    filch_promise *promise;
    filch_future *last;
    void *result;
    BENCH_CHECK(filch_pool_create(&pool, &(filch_config){.parallelism = sample->threads}));

    bench_start(sample);
    BENCH_CHECK(filch_promise_create(pool, &promise, &last));
    for (size_t i = 0; i < links; i++) {
        filch_future *source = last;
        BENCH_CHECK(filch_future_then(source, &last, add_one, nullptr));
        filch_future_release(source);
    }
    BENCH_CHECK(filch_promise_fulfil(promise, nullptr));
    BENCH_CHECK(filch_future_get(last, &result, FILCH_FOREVER));
    sample->values[0] = bench_stop(sample) / (double)links;

    bench_expect("the end of the chain", (uintptr_t)result, links);
    filch_future_release(last);
    filch_promise_release(promise);
    BENCH_CHECK(filch_pool_destroy(pool));
}

/* clang-format off */
BENCH_WORKLOAD(continuations,
    .name = "continuations",
    .family = "tasks",
    .summary = "build a chain of a million continuations, then run it",
    .threads = {BENCH_ALL_CPUS},
    .metrics = {{"time", "ns/link"}},
    .entries = {{"filch", run}})
/* clang-format on */
