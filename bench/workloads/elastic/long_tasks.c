/* Tasks that only compute: more threads than CPUs cannot help, so a pool should not start them. */
#include "support/pooling.h"
#include "support/system.h"

enum { TASKS_PER_THREAD = 16, ROOM_TO_GROW = 62 };

static int64_t task_ns;

static void task(void *number)
{
    bench_burn(task_ns);
    tally_task(number);
}

static void run(bench_sample *sample)
{
    uint64_t tasks = (uint64_t)TASKS_PER_THREAD * sample->threads;
    task_ns = (int64_t)bench_scaled(sample, 25 * BENCH_MS);
    bench_pool pool = bench_pool_open(sample, task, sample->threads + ROOM_TO_GROW);
    bench_start(sample);
    bench_submit_all(pool, tasks);
    bench_sleep(task_ns * TASKS_PER_THREAD); /* it cannot end sooner, and polling would intrude */
    tally_wait(tasks);
    bench_stop(sample);
    bench_pool_close(pool);
    tally_expect(tasks, 1);
    sample->values[0] = tally_threads() > sample->threads ? tally_threads() - sample->threads : 0;
}

/* clang-format off */
BENCH_WORKLOAD(long_tasks,
    .name = "long-tasks",
    .family = "elastic",
    .summary = "computations of 25 ms, on a pool that may grow by 62 threads",
    .max_runs = 3,
    .threads = {BENCH_ALL_CPUS},
    .metrics = {{"needless growth", "threads", .ideally_zero = true}},
    .targets = {{BENCH_LIMIT, 1}},
    .entries = {{"filch", run}, {"mutex-managed", run}, {"glib-shared", BENCH_IF_GLIB(run)}})
/* clang-format on */
