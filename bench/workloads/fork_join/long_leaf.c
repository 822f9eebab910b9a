/* Eight forks, then a long computation that never calls the runtime. A runtime that hides forks
 * from idle workers runs some of them only afterwards.
 */
#include "support/forking.h"
#include "support/system.h"
#include "support/tally.h"

#include <filch.h>

enum { FORKS = 8 };

static int64_t leaf_ns;
static uint64_t repeats;

static void short_task(void *number)
{
    bench_burn(leaf_ns / FORKS);
    tally_task(number);
}

FILCH_TASK(int, forked, (uint64_t, number))
{
    short_task(tally_number(number));
    return 1;
}

FILCH_TASK(int, fork_then_compute, (int, forks))
{
    for (int i = 1; i <= forks; i++)
        FILCH_FORK(forked, (uint64_t)i);
    bench_burn(leaf_ns);
    int joined = 0;
    for (int i = 1; i <= forks; i++)
        joined += FILCH_JOIN(forked);
    return joined;
}

static void typed(void *forks)
{
    int count = (int)(uintptr_t)forks;
    bench_expect("the forks joined", (uint64_t)FILCH_RUN(nullptr, fork_then_compute, count), FORKS);
}

static void by_join(void *forks)
{
    if (forks)
        bench_forks->join(by_join, tally_number((uintptr_t)forks - 1), short_task, forks);
    else
        bench_burn(leaf_ns);
}

static void check(void *forks)
{
    tally_expect((uintptr_t)forks, ++repeats);
}

static void run(bench_sample *sample)
{
    leaf_ns = (int64_t)bench_scaled(sample, 100 * BENCH_MS);
    sample->values[0] =
        bench_time_forks(sample, (bench_fork_job){tally_number(FORKS), check, BENCH_MS});
}

/* clang-format off */
BENCH_WORKLOAD(long_leaf,
    .name = "long-leaf",
    .family = "fork-join",
    .summary = "8 forks of 12.5 ms, then a leaf of 100 ms",
    .threads = {2},
    .metrics = {{"time", "ms"}},
    .targets = {{BENCH_LIMIT, 102, .threads = 2}},
    .entries = {
        {"filch", run, typed},
        {"filch-join", run, by_join},
        BENCH_FORK_RIVALS(run, by_join, by_join),
    })
/* clang-format on */
