/* Reduce and scan over doubles. They are small whole numbers, so every grouping gives one answer.
 */
#include "algorithms.h"

#include "support/work.h"

#include <filch.h>

#include <stdlib.h>

enum { LANES = 8 };

/* In lanes, as a compiler that may reorder additions would do it. */
__attribute__((noinline)) double sum_range(const sum_job *job, size_t lo, size_t hi)
{
    double lanes[LANES] = {}, sum = 0;
    const double *in = job->in + lo, *end = job->in + hi;
    for (; end - in >= LANES; in += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += in[lane];
    while (in < end)
        sum += *in++;
    return sum + ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) +
           ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
}

__attribute__((noinline)) double scan_range(const sum_job *job, size_t lo, size_t hi, double prefix)
{
    for (size_t i = lo; i < hi; i++)
        job->out[i] = prefix += job->in[i];
    return prefix;
}

static void fold(void *job, void *value, size_t lo, size_t hi)
{
    *(double *)value += sum_range(job, lo, hi);
}

static void scan(void *job, void *value, size_t lo, size_t hi)
{
    *(double *)value = scan_range(job, lo, hi, *(double *)value);
}

static void add(void *job, void *left, const void *right)
{
    (void)job;
    *(double *)left += *(const double *)right;
}

static filch_reduce_options options;

static void reduce_filch(void *arg)
{
    sum_job *job = arg;
    double total = 0;
    BENCH_CHECK(filch_reduce_with(job->members.pool, 0, job->count, &total, sizeof total, fold, add,
                                  job, &options));
    job->total = total;
}

static void scan_filch(void *arg)
{
    sum_job *job = arg;
    double total = 0;
    BENCH_CHECK(filch_scan_with(job->members.pool, 0, job->count, &total, sizeof total, fold, add,
                                scan, job, &options));
    job->total = total;
}

static void reduce_serial(void *arg)
{
    sum_job *job = arg;
    job->total = sum_range(job, 0, job->count);
}

static void scan_serial(void *arg)
{
    sum_job *job = arg;
    job->total = scan_range(job, 0, job->count, 0);
}

static void run(bench_sample *sample, bool scans)
{
    size_t count = range_size(sample);
    double *in = bench_alloc(count, sizeof *in);
    for (size_t i = 0; i < count; i++)
        in[i] = (double)(1 + bench_hash(i) % 100);
    sum_job job = {team_open(sample), count, in, scans ? bench_alloc(count, sizeof *in) : nullptr,
                   0};
    sample->values[0] = team_time(sample, sample->job, &job);
    team_close(sample, job.members);

    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += (uint64_t)in[i];
        if (scans)
            bench_expect("a running sum", (uint64_t)job.out[i], sum);
    }
    bench_expect("the total", (uint64_t)job.total, sum);
    free(job.out);
    free(in);
}

static void run_reduce(bench_sample *sample)
{
    run(sample, false);
}

static void run_scan(bench_sample *sample)
{
    run(sample, true);
}

static void run_adaptive(bench_sample *sample)
{
    options.adaptive = true;
    run(sample, sample->job == scan_filch);
}

/* clang-format off */
BENCH_WORKLOAD(reduce_row,
    .name = "reduce",
    .family = "algorithms",
    .summary = "the sum of so many doubles; only filch's default gives the same bits on any pool",
    .variants = {RANGE_SIZES},
    .threads = {2},
    .metrics = {{"time", "ns"}},
    .targets = {{BENCH_RATIO, 1 / 1.05}},
    .entries = {
        {"filch", run_reduce, reduce_filch},
        {"filch-adaptive", run_adaptive, reduce_filch},
        {"openmp", BENCH_IF_OPENMP(run_reduce), BENCH_IF_OPENMP(reduce_openmp)},
        {"pthreadpool", BENCH_IF_PTHREADPOOL(run_reduce), BENCH_IF_PTHREADPOOL(reduce_pthreadpool)},
        {"tbb", BENCH_IF_TBB(run_reduce), BENCH_IF_TBB(reduce_tbb)},
        {"tbb-static", BENCH_IF_TBB(run_reduce), BENCH_IF_TBB(reduce_tbb_static)},
        {"rayon", BENCH_IF_RAYON(run_reduce), BENCH_IF_RAYON(reduce_rayon)},
        {"serial", run_reduce, reduce_serial, .reference = true},
    })

BENCH_WORKLOAD(scan_row,
    .name = "scan",
    .family = "algorithms",
    .summary = "the running sums of so many doubles; rayon has no scan",
    .variants = {RANGE_SIZES},
    .threads = {2},
    .metrics = {{"time", "ns"}},
    .targets = {{BENCH_RATIO, 1 / 1.05}},
    .entries = {
        {"filch", run_scan, scan_filch},
        {"filch-adaptive", run_adaptive, scan_filch},
        {"openmp", BENCH_IF_OPENMP(run_scan), BENCH_IF_OPENMP(scan_openmp)},
        {"pthreadpool", BENCH_IF_PTHREADPOOL(run_scan), BENCH_IF_PTHREADPOOL(scan_pthreadpool)},
        {"tbb", BENCH_IF_TBB(run_scan), BENCH_IF_TBB(scan_tbb)},
        {"serial", run_scan, scan_serial, .reference = true},
    })
/* clang-format on */
