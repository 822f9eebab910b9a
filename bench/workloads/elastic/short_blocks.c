/* Tasks that block briefly, as in calls to a database. filch has its default settings and must find
 * that out; the rivals are given as many threads as filch may grow to.
 */
#include "support/pooling.h"
#include "support/system.h"

#include <string.h>
#include <sys/param.h>

#define USUAL_TOTAL_NS (2 * BENCH_SECOND)
#define BY_HAND .note = "sized by hand"

static const int64_t lengths_us[] = {200, 500, 2000, 5000};

static const bench_pool_ops *ops;
static bool declared;
static int64_t sleep_ns;

static void task(void *number)
{
    bench_block(ops, declared, sleep_ns);
    tally_task(number);
}

static void run(bench_sample *sample)
{
    ops = sample->library->pool;
    declared = strcmp(sample->contestant, "filch-declared") == 0;
    sleep_ns = lengths_us[sample->variant] * BENCH_US;
    uint64_t tasks = bench_scaled(sample, (size_t)(USUAL_TOTAL_NS / sleep_ns));
    bench_pool pool = bench_pool_open(sample, task, 0);
    sample->values[0] = bench_time_tasks(sample, pool, tasks) / BENCH_MS;
}

static void run_sized_by_hand(bench_sample *sample)
{
    sample->threads = MAX(MAX(32, 4 * bench_cpu_count()), sample->threads);
    run(sample);
}

/* clang-format off */
BENCH_WORKLOAD(short_blocks,
    .name = "short-blocks",
    .family = "elastic",
    .summary = "tasks that each sleep this long without saying so, for 2 s in all",
    .max_runs = 3,
    .variants = {"200us", "500us", "2ms", "5ms"},
    .threads = {2},
    .metrics = {{"time", "ms"}},
    .targets = {{BENCH_RATIO, 1 / 1.3, "filch-declared", .subject = "filch"}},
    .entries = {
        {"filch", run},
        {"filch-declared", run},
        {"mutex", run_sized_by_hand, BY_HAND},
        {"glib", BENCH_IF_GLIB(run_sized_by_hand), BY_HAND},
        {"tbb", BENCH_IF_TBB(run_sized_by_hand), BY_HAND},
    })
/* clang-format on */
