/* How soon a wide pool has all its threads going. There is a leaf for each thread, and it sleeps in
 * place of computing, so a machine with few CPUs can play one with many. The time is until the last
 * leaf has begun: in a new pool, and then in one whose threads have parked.
 */
#include "support/forking.h"
#include "support/percentile.h"
#include "support/pooling.h"
#include "support/system.h"
#include "workloads/algorithms/algorithms.h"

#include <stdatomic.h>

enum { LOOP, FORKS, BATCH };
enum { USUAL_ROUNDS = 7, MOST_ROUNDS = 64, MOST_THREADS = 1024, MOST_PARKING_WAITS = 100 };

#define LEAF_NS (15 * BENCH_MS)
#define PARKING_NS (10 * BENCH_MS)

static size_t leaves;
static int64_t began_at[MOST_THREADS];
static _Atomic(size_t) leaves_done;

static void leaf(size_t index)
{
    bench_expect("an earlier start of this leaf", (uint64_t)began_at[index], 0);
    began_at[index] = bench_now();
    bench_sleep(LEAF_NS);
    leaves_done++;
}

static void leaf_range(void *unused, size_t lo, size_t hi)
{
    (void)unused;
    while (lo < hi)
        leaf(lo++);
}

static void leaf_task(void *index)
{
    leaf((size_t)index);
}

static void fork_leaves(void *unused)
{
    (void)unused;
    bench_split(leaves, leaf);
}

static void submit_leaves(bench_pool pool)
{
    static void *indices[MOST_THREADS];
    for (size_t i = 0; i < leaves; i++)
        indices[i] = (void *)i;
    if (pool.ops->submit_batch)
        pool.ops->submit_batch(pool.handle, indices, leaves);
    else
        for (size_t i = 0; i < leaves; i++)
            pool.ops->submit(pool.handle, indices[i]);
}

/* A wide oneTBB on few CPUs takes long to spend its spins, and until then it needs no waking. */
static void await_rest(void)
{
    for (int i = 0; i < MOST_PARKING_WAITS; i++) {
        int64_t before = bench_cpu_now();
        bench_sleep(PARKING_NS);
        if (bench_cpu_now() - before < PARKING_NS / 20)
            return;
    }
}

/* Waits for the round's leaves, and returns when the last began. */
static int64_t end_round(void)
{
    do
        bench_sleep(PARKING_NS);
    while (leaves_done < leaves);
    await_rest();
    int64_t last = 0;
    for (size_t i = 0; i < leaves; i++) {
        last = began_at[i] > last ? began_at[i] : last;
        began_at[i] = 0;
    }
    leaves_done = 0;
    return last;
}

static void run(bench_sample *sample)
{
    leaves = sample->threads < MOST_THREADS ? sample->threads : MOST_THREADS;
    unsigned variant = sample->variant;
    loop_job loop = {.count = leaves, .body = leaf_range};
    bench_pool pool = {};
    if (variant == BATCH)
        pool = bench_pool_open(sample, leaf_task, 0);
    else
        loop.members = team_open(sample);
    bench_forks = sample->library->forks;

    size_t rounds = bench_scaled(sample, USUAL_ROUNDS);
    rounds = rounds < MOST_ROUNDS ? rounds : MOST_ROUNDS;
    double microseconds[1 + MOST_ROUNDS];
    bench_start(sample);
    for (size_t round = 0; round <= rounds; round++) {
        int64_t began = bench_now();
        if (variant == LOOP)
            team_run(sample->job, &loop);
        else if (variant == BATCH)
            submit_leaves(pool);
        else
            bench_forks->run(loop.members.pool, fork_leaves, nullptr);
        microseconds[round] = (double)(end_round() - began) / BENCH_US;
    }
    bench_stop(sample);

    if (variant == BATCH)
        bench_pool_close(pool);
    else
        team_close(sample, loop.members);
    sample->values[0] = bench_percentile(microseconds + 1, rounds, 50);
    sample->values[1] = microseconds[0];
}

/* clang-format off */
BENCH_WORKLOAD(wide_wake,
    .name = "wide-wake",
    .family = "sweep",
    .summary = "the time until every thread of a wide pool has begun a sleeping leaf",
    .max_runs = 3,
    .variants = {[LOOP] = "loop", [FORKS] = "forks", [BATCH] = "batch"},
    .threads = {64, 128},
    .metrics = {{"from parked", "us"}, {"from new", "us"}},
    .targets = {{BENCH_RATIO, 1, .versus = "tbb", .metric = "from parked"}},
    .entries = {{"filch", run, loop_filch},
                {"tbb", BENCH_IF_TBB(run), BENCH_IF_TBB(loop_tbb)}})
/* clang-format on */
