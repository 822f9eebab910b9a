/* Start latency: from just before a submit to the first instruction of the task.
 *
 * Submitter and workers are kept on different CPUs, so that where the kernel happens to wake a
 * worker does not decide the row.
 */
#include "support/percentile.h"
#include "support/pooling.h"
#include "support/system.h"

#include <stdlib.h>

enum { HOT_TASKS = 5000, RESTED_TASKS = 50 };

#define HOT_GAP_NS (2 * BENCH_US)
#define REST_NS (5 * BENCH_MS)

/* A line to itself, so that writing it slows nothing else. */
static struct {
    alignas(128) int64_t at;
} started;

static void stamp(void *number)
{
    static thread_local bool pinned;
    started.at = bench_now();
    if (!pinned)
        bench_pin(false);
    pinned = true;
    tally_task(number);
}

static void measure(bench_sample *sample, size_t tasks, void (*wait_until)(int64_t), int64_t gap)
{
    double *latencies = bench_alloc(tasks, sizeof *latencies);
    bench_pool pool = bench_pool_open(sample, stamp, 0);
    bench_submit(pool, 1); /* lets lazy pools see all the CPUs as they start */
    tally_wait(1);
    bench_pin(true);

    bench_start(sample);
    for (size_t i = 0; i < tasks; i++) {
        wait_until(bench_now() + gap);
        int64_t submitted_at = bench_now();
        bench_submit(pool, i + 2);
        tally_spin(i + 2);
        latencies[i] = (double)(started.at - submitted_at) / BENCH_US;
    }
    bench_stop(sample);
    bench_pool_close(pool);
    tally_expect(tasks + 1, 1);
    sample->values[0] = bench_percentile(latencies, tasks, 50);
    free(latencies);
}

static void run_hot(bench_sample *sample)
{
    measure(sample, bench_scaled(sample, HOT_TASKS), bench_spin_until, HOT_GAP_NS);
}

static void run_rested(bench_sample *sample)
{
    measure(sample, bench_scaled(sample, RESTED_TASKS), bench_sleep_until, REST_NS);
}

/* clang-format off */
BENCH_WORKLOAD(hot,
    .name = "latency-hot",
    .family = "submission",
    .summary = "from submit to start, 2 us after the task before",
    .threads = {1},
    .metrics = {{"median latency", "us"}},
    .targets = {{BENCH_RATIO, 2}},
    .entries = {{"filch", run_hot}, BENCH_POOL_RIVALS(run_hot)})

BENCH_WORKLOAD(rested,
    .name = "latency-rested",
    .family = "submission",
    .summary = "from submit to start, after 5 ms of rest",
    .threads = {1},
    .metrics = {{"median latency", "us"}},
    .targets = {{BENCH_RATIO, 1 / 1.1, "futex"}},
    .entries = {
        {"filch", run_rested},
        BENCH_POOL_RIVALS(run_rested),
        {"futex", run_rested, .note = "a bare wake-up", .reference = true},
    })
/* clang-format on */
