/* Loops over floats, from outside the pool: even, and skewed in two ways. */
#include "algorithms.h"

#include <stdlib.h>

enum { RAMP_STEPS = 8, CORNER_SHARE = 16, CORNER_STEPS = 32 };

typedef struct {
    float *values;
    size_t count;
} floats;

__attribute__((noinline)) static void even(void *ctx, size_t lo, size_t hi)
{
    float *values = ((const floats *)ctx)->values;
    for (size_t i = lo; i < hi; i++)
        values[i] = values[i] * 0.999f + 1;
}

static inline float stepped(float value, size_t steps)
{
    while (steps-- > 0)
        value = value * 0.999f + 1;
    return value;
}

static void ramp(void *ctx, size_t lo, size_t hi)
{
    const floats all = *(const floats *)ctx;
    size_t slope = ((size_t)RAMP_STEPS << 28) / all.count;
    for (size_t i = lo; i < hi; i++)
        all.values[i] = stepped(all.values[i], 1 + (i * slope >> 28));
}

static void corner(void *ctx, size_t lo, size_t hi)
{
    const floats all = *(const floats *)ctx;
    size_t border = all.count - all.count / CORNER_SHARE;
    even(ctx, lo, hi < border ? hi : border);
    for (size_t i = lo > border ? lo : border; i < hi; i++)
        all.values[i] = stepped(all.values[i], CORNER_STEPS + i % 2);
}

static uint64_t digest_of_one_run(bench_fn fn, loop_job *job, const floats *all)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < all->count; i++)
        all->values[i] = (float)(i % 100);
    team_run(fn, job);
    for (size_t i = 0; i < all->count; i++)
        digest = digest * 31 + (uint64_t)(all->values[i] * 16);
    return digest;
}

static void run(bench_sample *sample, void (*body)(void *ctx, size_t lo, size_t hi))
{
    size_t count = range_size(sample);
    floats all = {bench_need("memory", aligned_alloc(64, (count / 16 + 1) * 64)), count};
    loop_job job = {team_open(sample), count, body, &all};
    uint64_t expected = digest_of_one_run(loop_serial, &job, &all);
    sample->values[0] = team_time(sample, sample->job, &job);
    bench_expect("the digest of the array", digest_of_one_run(sample->job, &job, &all), expected);
    team_close(sample, job.members);
    free(all.values);
}

static void run_even(bench_sample *sample)
{
    run(sample, even);
}

static void run_ramp(bench_sample *sample)
{
    run(sample, ramp);
}

static void run_corner(bench_sample *sample)
{
    run(sample, corner);
}

/* clang-format off */
#define LOOP_ROW(run)                                                                              \
    .family = "algorithms",                                                                        \
    .variants = {RANGE_SIZES},                                                                     \
    .threads = {2},                                                                                \
    .metrics = {{"time", "ns"}},                                                                   \
    .entries = {                                                                                   \
        {"filch", run, loop_filch},                                                                \
        {"openmp-static", BENCH_IF_OPENMP(run), BENCH_IF_OPENMP(loop_openmp_static)},              \
        {"openmp-dynamic", BENCH_IF_OPENMP(run), BENCH_IF_OPENMP(loop_openmp_dynamic)},            \
        {"openmp-guided", BENCH_IF_OPENMP(run), BENCH_IF_OPENMP(loop_openmp_guided)},              \
        {"pthreadpool", BENCH_IF_PTHREADPOOL(run), BENCH_IF_PTHREADPOOL(loop_pthreadpool)},        \
        {"pthreadpool-fine", BENCH_IF_PTHREADPOOL(run), BENCH_IF_PTHREADPOOL(loop_pthreadpool_fine)}, \
        {"tbb", BENCH_IF_TBB(run), BENCH_IF_TBB(loop_tbb)},                                        \
        {"tbb-static", BENCH_IF_TBB(run), BENCH_IF_TBB(loop_tbb_static)},                          \
        {"tbb-affinity", BENCH_IF_TBB(run), BENCH_IF_TBB(loop_tbb_affinity)},                      \
        {"rayon", BENCH_IF_RAYON(run), BENCH_IF_RAYON(loop_rayon)},                                \
        {"serial", run, loop_serial, .reference = true},                                           \
    }

#define UNEVEN_TARGETS                                                                             \
    {BENCH_RATIO, 1.15, .variant = "64"}, {BENCH_RATIO, 1.15, .variant = "512"},                   \
    {BENCH_RATIO, 1, .variant = "4096"}, {BENCH_RATIO, 1, .variant = "32768"},                     \
    {BENCH_RATIO, 1, .variant = "262144"}, {BENCH_RATIO, 1 / 1.05}

BENCH_WORKLOAD(loop_even,
    .name = "loop-even",
    .summary = "x = x * 0.999 + 1 over so many floats",
    .targets = {{BENCH_RATIO, 3, .variant = "64"}, {BENCH_RATIO, 1.3, .variant = "4096"},
                {BENCH_RATIO, 1.15, .variant = "512"}, {BENCH_RATIO, 1.15, .variant = "32768"},
                {BENCH_RATIO, 1 / 1.05, .variant = "16777216"}, {BENCH_RATIO, 1}},
    LOOP_ROW(run_even))

BENCH_WORKLOAD(loop_ramp,
    .name = "loop-ramp",
    .summary = "a loop whose iterations rise from one step to eight",
    .targets = {UNEVEN_TARGETS},
    LOOP_ROW(run_ramp))

BENCH_WORKLOAD(loop_corner,
    .name = "loop-corner",
    .summary = "a cheap loop whose last sixteenth holds nearly all the cost",
    .targets = {UNEVEN_TARGETS},
    LOOP_ROW(run_corner))
/* clang-format on */
