/* Fibonacci with a fork at every call: nothing but the cost of forking and joining. */
#include "support/fib.h"
#include "contestants/native.h"
#include "support/forking.h"

#include <filch.h>

enum { USUAL_N = 32, MUTEX_CUTOFF = 20 };

static long fib_serial(int n)
{
    return n < 2 ? n : fib_serial(n - 1) + fib_serial(n - 2);
}

static void serial(void *arg)
{
    sized_job *job = arg;
    job->answer = (uint64_t)fib_serial((int)job->size);
}

FILCH_TASK(long, fib, (int, n))
{
    if (n < 2)
        return n;
    FILCH_FORK(fib, n - 1);
    long b = FILCH_CALL(fib, n - 2);
    return FILCH_JOIN(fib) + b;
}

static void typed(void *arg)
{
    sized_job *job = arg;
    job->answer = (uint64_t)FILCH_RUN(nullptr, fib, (int)job->size);
}

static void by_filch_join(void *arg)
{
    sized_job *job = arg;
    if (job->size < 2) {
        job->answer = job->size;
        return;
    }
    sized_job a = {job->size - 2}, b = {job->size - 1};
    filch_join(by_filch_join, &a, by_filch_join, &b);
    job->answer = a.answer + b.answer;
}

static uint64_t serial_below = 2;

static void by_any_join(void *arg)
{
    sized_job *job = arg;
    if (job->size < serial_below) {
        serial(job);
        return;
    }
    sized_job a = {job->size - 2}, b = {job->size - 1};
    bench_forks->join(by_any_join, &a, by_any_join, &b);
    job->answer = a.answer + b.answer;
}

static void with_cutoff(void *arg)
{
    serial_below = MUTEX_CUTOFF;
    by_any_join(arg);
}

static void run(bench_sample *sample)
{
    bench_time_fib(sample, USUAL_N);
}

/* clang-format off */
BENCH_WORKLOAD(fib,
    .name = "fib",
    .family = "fork-join",
    .summary = "fib(32) with a fork at every call",
    .quick = true,
    .metrics = {{"time", "ns/fork"}},
    .targets = {{BENCH_RATIO, 8, "rayon", "filch"}, {BENCH_RATIO, 2.5, "rayon", "filch-join"}},
    .entries = {
        {"filch", run, typed},
        {"filch-join", run, by_filch_join},
        {"mutex", run, by_any_join},
        {"openmp", BENCH_IF_OPENMP(run), BENCH_IF_OPENMP(bench_openmp_fib)},
        {"tbb", BENCH_IF_TBB(run), BENCH_IF_TBB(bench_tbb_fib)},
        {"rayon", BENCH_IF_RAYON(run), BENCH_IF_RAYON(bench_rayon_fib)},
        {"mutex-cutoff", run, with_cutoff, "needs a cut-off: serial below 20", .reference = true},
        {"serial", run, serial, "no forks; the compiler flattens it", .reference = true},
    })
/* clang-format on */
