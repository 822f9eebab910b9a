/* A server's mix: requests of very different lengths arrive at random and fill half the pool. */
#include "support/percentile.h"
#include "support/pooling.h"
#include "support/system.h"
#include "support/work.h"

#include <stdlib.h>
#include <sys/prctl.h>

enum { USUAL_REQUESTS = 10000 };

#define LOAD 0.5
#define MEAN_SERVICE_NS (0.90 * 5e3 + 0.09 * 100e3 + 0.01 * 1000e3)

static int64_t *submitted_at;
static double *waits_us;
static uint64_t steps_per_us;

static uint64_t service_us(uint64_t number)
{
    uint64_t percent = bench_hash(number) % 100;
    return percent < 90 ? 5 : percent < 99 ? 100 : 1000;
}

static void serve(void *arg)
{
    uint64_t number = (uintptr_t)arg;
    waits_us[number - 1] = (double)(bench_now() - submitted_at[number - 1]) / BENCH_US;
    bench_work(service_us(number) * steps_per_us);
    tally_task(arg);
}

static void run(bench_sample *sample)
{
    size_t count = bench_scaled(sample, USUAL_REQUESTS);
    submitted_at = bench_alloc(count, sizeof *submitted_at);
    waits_us = bench_alloc(count, sizeof *waits_us);
    steps_per_us = bench_steps_in(BENCH_US);
    bench_pool pool = bench_pool_open(sample, serve, 0);
    prctl(PR_SET_TIMERSLACK, 1); /* or arrivals would bunch up */

    int64_t due = bench_now();
    bench_start(sample);
    for (size_t i = 0; i < count; i++) {
        due += bench_exponential(i, MEAN_SERVICE_NS / LOAD / sample->threads);
        if (bench_now() < due)
            bench_sleep_until(due);
        submitted_at[i] = bench_now();
        bench_submit(pool, i + 1);
    }
    tally_wait(count);
    bench_stop(sample);

    bench_pool_close(pool);
    tally_expect(count, 1);
    sample->values[0] = bench_percentile(waits_us, count, 50);
    sample->values[1] = bench_percentile(waits_us, count, 99);
    sample->values[2] = bench_percentile(waits_us, count, 99.9);
    free(submitted_at);
    free(waits_us);
}

/* clang-format off */
BENCH_WORKLOAD(requests,
    .name = "requests",
    .family = "submission",
    .summary = "wait before starting, at half load: 90% take 5 us, 9% 100 us, 1% 1 ms",
    .threads = {BENCH_ALL_CPUS},
    .metrics = {{"p50", "us"}, {"p99", "us"}, {"p99.9", "us"}},
    .targets = {{BENCH_RATIO, 1 / 1.05, .metric = "p99.9"}, {BENCH_RATIO, 1}},
    .entries = {{"filch", run}, BENCH_POOL_RIVALS(run)})
/* clang-format on */
