/* What a lightly used pool costs: CPU time at one tiny task per millisecond. */
#include "support/pooling.h"
#include "support/system.h"

enum { USUAL_TASKS = 250 };

static void run(bench_sample *sample)
{
    uint64_t tasks = bench_scaled(sample, USUAL_TASKS);
    bench_pool pool = bench_pool_open(sample, tally_task, 0);
    bench_submit(pool, 1); /* starts the threads of lazy pools */
    tally_wait(1);

    int64_t due = bench_now();
    bench_start(sample);
    for (uint64_t i = 0; i < tasks; i++) {
        bench_submit(pool, i + 2);
        bench_sleep_until(due += BENCH_MS);
    }
    bench_stop(sample);
    sample->values[0] = 100 * (double)sample->cpu_ns / (double)sample->wall_ns;

    tally_wait(tasks + 1);
    bench_pool_close(pool);
    tally_expect(tasks + 1, 1);
}

/* clang-format off */
BENCH_WORKLOAD(trickle,
    .name = "trickle",
    .family = "submission",
    .summary = "CPU use at 1,000 tiny tasks a second, the submitter's included",
    .metrics = {{"CPU", "% of one"}},
    .targets = {{BENCH_RATIO, 1 / 1.5, "mutex"}},
    .entries = {{"filch", run}, BENCH_POOL_RIVALS(run)})
/* clang-format on */
