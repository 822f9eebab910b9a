/* Tasks that submit tasks: each of a binary tree's nodes submits its two children. */
#include "support/pooling.h"

enum { USUAL_TASKS = 1000000 };

static bench_pool pool;
static uint64_t tasks;

static void spread(void *number)
{
    uint64_t first_child = 2 * (uintptr_t)number;
    for (uint64_t child = first_child; child <= first_child + 1 && child <= tasks; child++)
        bench_submit(pool, child);
    tally_task(number);
}

static void run(bench_sample *sample)
{
    tasks = bench_scaled(sample, USUAL_TASKS);
    pool = bench_pool_open(sample, spread, 0);
    bench_start(sample);
    bench_submit(pool, 1);
    tally_wait(tasks);
    sample->values[0] = bench_stop(sample) / (double)tasks;
    bench_pool_close(pool);
    tally_expect(tasks, 1);
}

/* libuv is absent because its tasks may not submit. */
/* clang-format off */
BENCH_WORKLOAD(inside,
    .name = "submit-inside",
    .family = "submission",
    .summary = "a million tiny tasks, each submitted by another",
    .metrics = {{"time", "ns/task"}},
    .targets = {{BENCH_RATIO, 2}},
    .entries = {
        {"filch", run},
        {"mutex", run},
        {"glib", BENCH_IF_GLIB(run)},
        {"tbb", BENCH_IF_TBB(run)},
        {"rayon", BENCH_IF_RAYON(run)},
    })
/* clang-format on */
