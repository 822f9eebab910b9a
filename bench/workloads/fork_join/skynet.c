/* Skynet: a task forks ten, down to a million leaves that each return their own number. */
#include "contestants/native.h"
#include "support/forking.h"

#include <filch.h>

enum { FAN_OUT = 10, USUAL_LEAVES = 1000000, MUTEX_CUTOFF = 10000 };

typedef struct {
    uint64_t first, leaves, sum;
} branch;

static uint64_t sum_serially(uint64_t first, uint64_t leaves)
{
    if (leaves == 1)
        return first;
    uint64_t share = leaves / FAN_OUT, sum = 0;
    for (uint64_t i = 0; i < FAN_OUT; i++)
        sum += sum_serially(first + i * share, share);
    return sum;
}

static void serial(void *arg)
{
    sized_job *job = arg;
    job->answer = sum_serially(0, job->size);
}

FILCH_TASK(uint64_t, skynet, (uint64_t, first), (uint64_t, leaves))
{
    if (leaves == 1)
        return first;
    uint64_t share = leaves / FAN_OUT, sum = 0;
    for (uint64_t i = 0; i < FAN_OUT; i++)
        FILCH_FORK(skynet, first + i * share, share);
    for (uint64_t i = 0; i < FAN_OUT; i++)
        sum += FILCH_JOIN(skynet);
    return sum;
}

static void typed(void *arg)
{
    sized_job *job = arg;
    job->answer = FILCH_RUN(nullptr, skynet, 0, job->size);
}

static uint64_t serial_up_to = 1;

static void sum_branch(void *arg)
{
    branch *job = arg;
    if (job->leaves <= serial_up_to) {
        job->sum = sum_serially(job->first, job->leaves);
        return;
    }
    uint64_t share = job->leaves / FAN_OUT;
    branch children[FAN_OUT];
    for (uint64_t i = 0; i < FAN_OUT; i++)
        children[i] = (branch){job->first + i * share, share};
    bench_forks->each(sum_branch, children, sizeof *children, FAN_OUT);
    for (uint64_t i = 0; i < FAN_OUT; i++)
        job->sum += children[i].sum;
}

static void by_each(void *arg)
{
    sized_job *job = arg;
    branch root = {0, job->size};
    sum_branch(&root);
    job->answer = root.sum;
}

static void with_cutoff(void *arg)
{
    serial_up_to = MUTEX_CUTOFF;
    by_each(arg);
}

static void check(void *arg)
{
    sized_job *job = arg;
    bench_expect("the sum of the leaves", job->answer, job->size / 2 * (job->size - 1));
    job->answer = 0;
}

static void run(bench_sample *sample)
{
    sized_job job = {FAN_OUT};
    uint64_t tasks = FAN_OUT;
    while (job.size < bench_scaled(sample, USUAL_LEAVES)) {
        job.size *= FAN_OUT;
        tasks += job.size;
    }
    sample->values[0] = bench_time_forks(sample, (bench_fork_job){&job, check, (double)tasks});
}

/* clang-format off */
BENCH_WORKLOAD(skynet,
    .name = "skynet",
    .family = "fork-join",
    .summary = "each task forks ten, down to a million leaves",
    .metrics = {{"time", "ns/task"}},
    .targets = {{BENCH_RATIO, 2}},
    .entries = {
        {"filch", run, typed},
        BENCH_FORK_RIVALS(run, by_each, bench_rayon_skynet),
        {"mutex-cutoff", run, with_cutoff, "needs a cut-off: serial from 10,000 leaves",
         .reference = true},
        {"serial", run, serial, .reference = true},
    })
/* clang-format on */
