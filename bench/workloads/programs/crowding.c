/* Short fork-join rounds when the pool does not have the CPUs to itself. A thread that loses its
 * CPU while holding work stalls the round, and one that spins takes time from those that work.
 */
#include "support/forking.h"
#include "support/neighbours.h"
#include "support/tally.h"
#include "support/work.h"

enum { USUAL_ROUNDS = 400, LEAVES = 256, STEPS_PER_LEAF = 1000, THREADS_PER_CPU = 8 };

static uint64_t rounds, rounds_done;

static void leaf(size_t index)
{
    bench_work(STEPS_PER_LEAF);
    tally_task(tally_number(index + 1));
}

static void all_rounds(void *unused)
{
    (void)unused;
    for (uint64_t i = 0; i < rounds; i++)
        bench_split(LEAVES, leaf);
}

static void check(void *unused)
{
    (void)unused;
    tally_expect(LEAVES, rounds_done += rounds);
}

static void measure(bench_sample *sample)
{
    rounds = bench_scaled(sample, USUAL_ROUNDS);
    sample->values[0] = bench_time_forks(sample, (bench_fork_job){nullptr, check, (double)rounds});
}

static void run_oversubscribed(bench_sample *sample)
{
    sample->threads *= THREADS_PER_CPU;
    measure(sample);
}

static void run_with_neighbours(bench_sample *sample)
{
    bench_beside_neighbours(measure, sample);
}

/* clang-format off */
BENCH_WORKLOAD(oversubscribed,
    .name = "oversubscribed",
    .family = "programs",
    .summary = "rounds of 256 short leaves, on eight times the threads shown",
    .threads = {BENCH_ALL_CPUS},
    .metrics = {{"time", "ns/round"}},
    .targets = {{BENCH_RATIO, 1 / 1.05}},
    .entries = {
        {"filch", run_oversubscribed, all_rounds},
        BENCH_FORK_RIVALS(run_oversubscribed, all_rounds, all_rounds),
        {"serial", run_oversubscribed, all_rounds, .reference = true},
    })

BENCH_WORKLOAD(neighbour,
    .name = "busy-neighbour",
    .family = "programs",
    .summary = "rounds of 256 short leaves, while other processes want half the CPUs",
    .threads = {BENCH_ALL_CPUS},
    .metrics = {{"time", "ns/round"}},
    .targets = {{BENCH_RATIO, 1 / 1.05}},
    .entries = {
        {"filch", run_with_neighbours, all_rounds},
        BENCH_FORK_RIVALS(run_with_neighbours, all_rounds, all_rounds),
        {"serial", run_with_neighbours, all_rounds, .reference = true},
    })
/* clang-format on */
