/* Fork an empty task and join it at once, over and over. There is nothing to gain by stealing, and
 * much to lose by trying.
 */
#include "contestants/native.h"
#include "support/forking.h"

#include <filch.h>

enum { USUAL_FORKS = 100000 };

FILCH_TASK(uint64_t, echo, (uint64_t, number))
{
    return number;
}

FILCH_TASK(uint64_t, chain, (uint64_t, forks))
{
    uint64_t sum = 0;
    for (uint64_t i = 0; i < forks; i++) {
        FILCH_FORK(echo, i);
        sum += FILCH_JOIN(echo);
    }
    return sum;
}

static void typed(void *arg)
{
    sized_job *job = arg;
    job->answer = FILCH_RUN(nullptr, chain, job->size);
}

static void nothing(void *unused)
{
    (void)unused;
}

static void answer_with_size(void *arg)
{
    sized_job *job = arg;
    job->answer = job->size;
}

static void by_join(void *arg)
{
    sized_job *job = arg;
    for (uint64_t i = 0; i < job->size; i++) {
        sized_job link = {i};
        bench_forks->join(nothing, nullptr, answer_with_size, &link);
        job->answer += link.answer;
    }
}

static void check(void *arg)
{
    sized_job *job = arg;
    bench_expect("the sum", job->answer, job->size * (job->size - 1) / 2);
    job->answer = 0;
}

static void run(bench_sample *sample)
{
    sized_job job = {bench_scaled(sample, USUAL_FORKS)};
    sample->values[0] = bench_time_forks(sample, (bench_fork_job){&job, check, (double)job.size});
}

/* clang-format off */
BENCH_WORKLOAD(fork_chain,
    .name = "fork-chain",
    .family = "programs",
    .summary = "fork an empty task and join it at once, 100,000 times",
    .metrics = {{"time", "ns/fork"}},
    .targets = {{BENCH_RATIO, 2}},
    .entries = {{"filch", run, typed}, BENCH_FORK_RIVALS(run, by_join, bench_rayon_chain)})
/* clang-format on */
