/* What a lightly used pool costs: CPU time under evenly spaced tiny tasks that nobody waits for. */
#include "support/pooling.h"
#include "support/system.h"

#define USUAL_NS (250 * BENCH_MS)

static void measure(bench_sample *sample, int64_t period)
{
    uint64_t tasks = bench_scaled(sample, (size_t)(USUAL_NS / period));
    bench_pool pool = bench_pool_open(sample, tally_task, 0);
    bench_submit(pool, 1); /* starts the threads of lazy pools */
    tally_wait(1);

    int64_t due = bench_now();
    bench_start(sample);
    for (uint64_t i = 0; i < tasks; i++) {
        bench_submit(pool, i + 2);
        bench_sleep_until(due += period);
    }
    bench_stop(sample);
    sample->values[0] = bench_cpu_percent(sample);

    tally_wait(tasks + 1);
    bench_pool_close(pool);
    tally_expect(tasks + 1, 1);
}

static void run_trickle(bench_sample *sample)
{
    measure(sample, BENCH_MS);
}

static void run_stream(bench_sample *sample)
{
    measure(sample, 200 * BENCH_US);
}

/* clang-format off */
BENCH_WORKLOAD(trickle,
    .name = "trickle",
    .family = "submission",
    .summary = "CPU use at 1,000 tiny tasks a second, the submitter's included",
    .metrics = {{"CPU", "% of one"}},
    .targets = {{BENCH_RATIO, 1 / 1.5, "mutex"}},
    .entries = {{"filch", run_trickle}, BENCH_POOL_RIVALS(run_trickle)})

BENCH_WORKLOAD(stream,
    .name = "stream",
    .family = "submission",
    .summary = "CPU use at 5,000 tiny tasks a second, the submitter's included",
    .threads = {2},
    .metrics = {{"CPU", "% of one"}},
    .targets = {{BENCH_RATIO, 1 / 1.5, "mutex"}},
    .entries = {{"filch", run_stream}, BENCH_POOL_RIVALS(run_stream)})
/* clang-format on */
