/* Bursts of small tasks with rests between: somewhere among these gaps, every pool stops spinning
 * and must be woken. Read the time together with the CPU column.
 */
#include "support/percentile.h"
#include "support/pooling.h"
#include "support/system.h"
#include "support/work.h"

#include <math.h>
#include <stdlib.h>

enum { TASKS_PER_BURST = 16, STEPS_PER_TASK = 200, FEWEST_BURSTS = 15 };

/* A sleep overshoots by about this much, so shorter gaps are spent spinning. */
#define SHORTEST_SLEEP_NS (100 * BENCH_US)

static void task(void *number)
{
    bench_work(STEPS_PER_TASK);
    tally_task(number);
}

static void run(bench_sample *sample)
{
    int64_t gap = (int64_t)(BENCH_US * pow(10, sample->variant));
    size_t usual = FEWEST_BURSTS + (size_t)(50 * BENCH_MS / (gap + 50 * BENCH_US));
    size_t bursts = bench_scaled(sample, usual);
    double *times = bench_alloc(bursts, sizeof *times);
    bench_pool pool = bench_pool_open(sample, task, 0);
    uint64_t submitted = 0;

    bench_start(sample);
    for (size_t burst = 0; burst < bursts; burst++) {
        (gap > SHORTEST_SLEEP_NS ? bench_sleep_until : bench_spin_until)(bench_now() + gap);
        int64_t start = bench_now();
        for (int i = 0; i < TASKS_PER_BURST; i++)
            bench_submit(pool, ++submitted);
        tally_spin(submitted);
        times[burst] = (double)(bench_now() - start) / BENCH_US;
    }
    bench_stop(sample);

    bench_pool_close(pool);
    tally_expect(submitted, 1);
    sample->values[0] = bench_percentile(times, bursts, 50);
    free(times);
}

/* clang-format off */
BENCH_WORKLOAD(bursts,
    .name = "bursts",
    .family = "submission",
    .summary = "submit 16 small tasks and wait for them, after a gap",
    .variants = {"1us", "10us", "100us", "1ms", "10ms"},
    .metrics = {{"median burst", "us"}},
    .targets = {{BENCH_RATIO, 2, .variant = "1us"}, {BENCH_RATIO, 2, .variant = "100us"},
                {BENCH_RATIO, 1 / 1.05}},
    .entries = {{"filch", run}, BENCH_POOL_RIVALS(run)})
/* clang-format on */
