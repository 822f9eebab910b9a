/* Tasks that compute and then sleep as long: a fixed pool leaves the CPUs half idle. */
#include "support/pooling.h"
#include "support/system.h"

enum { DECLARED, UNDECLARED };
enum { TASKS_PER_THREAD = 60, ROOM_TO_GROW = 32 };

static const bench_pool_ops *ops;
static bool declared;
static int64_t half_ns;

static void task(void *number)
{
    bench_burn(half_ns);
    bench_block(ops, declared, half_ns);
    tally_task(number);
}

static void run(bench_sample *sample)
{
    uint64_t tasks = (uint64_t)TASKS_PER_THREAD * sample->threads;
    ops = sample->library->pool;
    declared = sample->variant == DECLARED;
    half_ns = (int64_t)bench_scaled(sample, 5 * BENCH_MS);
    bench_pool pool = bench_pool_open(sample, task, sample->threads * ROOM_TO_GROW);

    int64_t ideal_ns = half_ns * TASKS_PER_THREAD;
    bench_start(sample);
    bench_submit_all(pool, tasks);
    bench_sleep(ideal_ns); /* it cannot end sooner, and polling would intrude */
    tally_wait(tasks);
    sample->values[0] = 100 * (double)ideal_ns / bench_stop(sample);
    bench_pool_close(pool);
    tally_expect(tasks, 1);
}

/* clang-format off */
BENCH_WORKLOAD(half_asleep,
    .name = "half-asleep",
    .family = "elastic",
    .summary = "tasks that compute for 5 ms and sleep for 5 ms",
    .max_runs = 3,
    .variants = {[DECLARED] = "declared", [UNDECLARED] = "undeclared"},
    .threads = {BENCH_ALL_CPUS},
    .metrics = {{"CPUs kept at the tasks", "%", .higher_is_better = true}},
    .targets = {{BENCH_LIMIT, 90}},
    .entries = {
        {"filch", run},
        {"mutex", run, .note = "cannot grow"},
        {"mutex-managed", run},
        {"glib-shared", BENCH_IF_GLIB(run), .note = "grows for any task; see long-tasks"},
    })
/* clang-format on */
