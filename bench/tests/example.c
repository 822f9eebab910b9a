/* The example in docs/benchmark.md. */
#include "support/pooling.h"

static void run(bench_sample *sample)
{
    uint64_t tasks = bench_scaled(sample, 100000); /* follows --scale and --smoke */
    bench_pool pool = bench_pool_open(sample, tally_task, 0);
    bench_start(sample);
    bench_submit_all(pool, tasks);
    tally_wait(tasks);
    sample->values[0] = bench_stop(sample) / (double)tasks;
    bench_pool_close(pool);
    tally_expect(tasks, 1); /* or bench_expect: check the answer */
}

/* clang-format off */
BENCH_WORKLOAD(example,
    .name = "example",
    .family = "submission",
    .summary = "what the row measures",
    .metrics = {{"time", "ns/task"}},
    .targets = {{BENCH_RATIO, 2}},
    .entries = {{"filch", run}, BENCH_POOL_RIVALS(run)})
/* clang-format on */
