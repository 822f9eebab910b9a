/* A pool that is created, runs one task and is destroyed. */
#include "support/pooling.h"

static void run(bench_sample *sample)
{
    uint64_t lives = bench_scaled(sample, 500);
    bench_start(sample);
    for (uint64_t life = 1; life <= lives; life++) {
        bench_pool pool = bench_pool_open(sample, tally_task, 0);
        bench_submit(pool, life);
        bench_pool_close(pool); /* each of these pools finishes its tasks first */
    }
    sample->values[0] = bench_stop(sample) / (double)lives / BENCH_US;
    tally_expect(lives, 1);
}

/* clang-format off */
BENCH_WORKLOAD(short_life,
    .name = "short-life",
    .family = "elastic",
    .summary = "create a pool, run one task, destroy it",
    .threads = {2},
    .metrics = {{"time", "us"}},
    .targets = {{BENCH_RATIO, 1, "glib"}},
    .entries = {
        {"filch", run},
        {"mutex", run},
        {"glib", BENCH_IF_GLIB(run)},
        {"glib-shared", BENCH_IF_GLIB(run), .note = "its threads outlive the pool"},
    })
/* clang-format on */
