/* Tasks that only sleep: a pool that grows at once finishes in the time of one. */
#include "support/pooling.h"

enum { DECLARED, UNDECLARED };
enum { TASKS = 64 };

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
    declared = sample->variant == DECLARED;
    sleep_ns = (int64_t)bench_scaled(sample, 50 * BENCH_MS);
    bench_pool pool = bench_pool_open(sample, task, TASKS);
    sample->values[0] = bench_time_tasks(sample, pool, TASKS) / BENCH_MS;
}

/* clang-format off */
BENCH_WORKLOAD(sleepers,
    .name = "sleepers",
    .family = "elastic",
    .summary = "64 tasks that sleep 50 ms, on a pool that may grow to 64 threads",
    .max_runs = 3,
    .variants = {[DECLARED] = "declared", [UNDECLARED] = "undeclared"},
    .threads = {2},
    .metrics = {{"time", "ms"}},
    .targets = {{BENCH_LIMIT, 60, .variant = "declared"}, {BENCH_LIMIT, 90}},
    .entries = {
        {"filch", run},
        {"mutex", run, .note = "cannot grow"},
        {"mutex-managed", run},
        {"glib-shared", BENCH_IF_GLIB(run), .note = "grows for any task; see long-tasks"},
    })
/* clang-format on */
