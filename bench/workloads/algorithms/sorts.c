/* Sorting ten million keys of eight bytes. */
#include "algorithms.h"

#include "support/work.h"

#include <filch.h>

#include <stdlib.h>

enum { USUAL_COUNT = 10000000, DISTINCT_KEYS = 16 };
enum { RANDOM, SORTED, FEW_DISTINCT, NEARLY_SORTED };

static int compare(const void *left, const void *right, void *ctx)
{
    (void)ctx;
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

#define IS_LESS(a, b, ctx) (*(a) < *(b))
FILCH_DEFINE_SORT(sort_keys, uint64_t, IS_LESS);

static void by_pointer(void *arg)
{
    const sort_job *job = arg;
    BENCH_CHECK(
        filch_sort(job->members.pool, job->keys, job->count, sizeof *job->keys, compare, nullptr));
}

static void typed(void *arg)
{
    const sort_job *job = arg;
    BENCH_CHECK(sort_keys(job->members.pool, job->keys, job->count, nullptr, nullptr));
}

static void typed_stable(void *arg)
{
    const sort_job *job = arg;
    BENCH_CHECK(sort_keys(job->members.pool, job->keys, job->count, nullptr,
                          &(filch_sort_options){.stable = true}));
}

static void by_qsort_r(void *arg)
{
    const sort_job *job = arg;
    qsort_r(job->keys, job->count, sizeof *job->keys, compare, nullptr);
}

static double sort_once(bench_sample *sample, sort_job *job, size_t count)
{
    uint64_t digest = 0;
    job->count = count;
    for (size_t i = 0; i < count; i++) {
        bool in_place = sample->variant == SORTED ||
                        (sample->variant == NEARLY_SORTED && bench_hash(~i) % 100 > 0);
        uint64_t key = in_place ? i * (UINT64_MAX / count) : bench_hash(i);
        job->keys[i] = sample->variant == FEW_DISTINCT ? bench_hash(key % DISTINCT_KEYS) : key;
        digest += bench_hash(job->keys[i]);
    }
    bench_start(sample);
    team_run(sample->job, job);
    double took = bench_stop(sample);
    for (size_t i = 0; i < count; i++) {
        bench_expect("a key being in order", i == 0 || job->keys[i - 1] <= job->keys[i], true);
        digest -= bench_hash(job->keys[i]);
    }
    bench_expect("the change in the digest of the keys", digest, 0);
    return took;
}

static void run(bench_sample *sample)
{
    size_t count = bench_scaled(sample, USUAL_COUNT);
    sort_job job = {team_open(sample), 0, bench_alloc(count, sizeof *job.keys)};
    sort_once(sample, &job, count / 50); /* starts the threads */
    sample->values[0] = sort_once(sample, &job, count) / BENCH_MS;
    team_close(sample, job.members);
    free(job.keys);
}

/* clang-format off */
#define SORT_ROW                                                                                   \
    .family = "algorithms",                                                                        \
    .variants = {"random", "sorted", "few-distinct", "nearly-sorted"},                             \
    .threads = {2},                                                                                \
    .metrics = {{"time", "ms"}}

BENCH_WORKLOAD(sort_row,
    .name = "sort",
    .summary = "10 million keys of 8 bytes, compared through a function pointer",
    SORT_ROW,
    .targets = {{BENCH_RATIO, 3}},
    .entries = {{"filch", run, by_pointer}, {"qsort_r", run, by_qsort_r}})

BENCH_WORKLOAD(typed_row,
    .name = "sort-typed",
    .summary = "10 million keys of 8 bytes, with the comparison inlined",
    SORT_ROW,
    .targets = {{BENCH_RATIO, 2, "tbb", .variant = "random"},
                {BENCH_RATIO, 1.2, .variant = "nearly-sorted"}, {BENCH_RATIO, 1}},
    .entries = {
        {"filch", run, typed},
        {"tbb", BENCH_IF_TBB(run), BENCH_IF_TBB(sort_tbb)},
        {"rayon", BENCH_IF_RAYON(run), BENCH_IF_RAYON(sort_rayon)},
    })

BENCH_WORKLOAD(stable_row,
    .name = "sort-stable",
    .summary = "the same keys, by a stable sort",
    SORT_ROW,
    .targets = {{BENCH_RATIO, 1}},
    .entries = {
        {"filch", run, typed_stable},
        {"rayon", BENCH_IF_RAYON(run), BENCH_IF_RAYON(stable_sort_rayon)},
    })
/* clang-format on */
