/* The price of declaring a blocking region when no other work waits. */
#include "support/pooling.h"

#include <filch.h>

#include <errno.h>

static bench_sample *current;

static void task(void *number)
{
    while (bench_repeat(current)) {
        errno = EDOM;
        filch_blocking_begin();
        filch_blocking_end();
        bench_expect("errno", (uint64_t)errno, EDOM);
    }
    tally_task(number);
}

static void run(bench_sample *sample)
{
    current = sample;
    bench_pool pool = bench_pool_open(sample, task, 0);
    bench_submit(pool, 1);
    tally_wait(1);
    bench_pool_close(pool);
    tally_expect(1, 1);
    sample->values[0] = bench_ns_per(sample, 1);
}

/* clang-format off */
BENCH_WORKLOAD(blocking_calls,
    .name = "blocking-calls",
    .family = "elastic",
    .summary = "filch_blocking_begin and filch_blocking_end around nothing",
    .threads = {2},
    .metrics = {{"time", "ns/pair"}},
    .targets = {{BENCH_LIMIT, 100}},
    .entries = {{"filch", run}})
/* clang-format on */
