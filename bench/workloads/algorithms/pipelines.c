/* A serial source, a parallel stage and a serial sink that depends on the order. */
#include "algorithms.h"

#include "support/work.h"

#include <filch.h>

enum { ITEMS_PER_THREAD = 8 };

static const struct {
    size_t count;
    int64_t work_ns;
} variants[] = {{50000, 0}, {10000, BENCH_US}, {1000, 20 * BENCH_US}};

int item_make(void *arg, void **item)
{
    pipeline_job *job = arg;
    *item = (void *)(uintptr_t)job->made;
    return job->made++ < job->count ? 0 : FILCH_PIPELINE_END;
}

int item_transform(void *arg, void **item)
{
    const pipeline_job *job = arg;
    if (job->steps)
        bench_work(job->steps);
    *item = (void *)(uintptr_t)bench_hash((uintptr_t)*item);
    return 0;
}

int item_consume(void *arg, void **item)
{
    pipeline_job *job = arg;
    job->digest = job->digest * 31 + (uintptr_t)*item;
    return 0;
}

static void pipeline_filch(void *arg)
{
    const pipeline_job *job = arg;
    filch_stage stages[] = {
        {item_make, arg}, {item_transform, arg, .parallel = true}, {item_consume, arg}};
    BENCH_CHECK(filch_pipeline(job->members.pool, stages, 3,
                               &(filch_pipeline_options){.limit = job->limit}));
}

static void pipeline_serial(void *job)
{
    for (void *item; item_make(job, &item) == 0;) {
        item_transform(job, &item);
        item_consume(job, &item);
    }
}

static bench_fn contestant;
static uint64_t expected;

static void run_and_check(void *arg)
{
    pipeline_job *job = arg;
    job->made = job->digest = 0;
    contestant(job);
    bench_expect("the digest of the items", job->digest, expected);
}

static void run(bench_sample *sample)
{
    int64_t work_ns = variants[sample->variant].work_ns;
    pipeline_job job = {.count = bench_scaled(sample, variants[sample->variant].count),
                        .limit = (size_t)ITEMS_PER_THREAD * sample->threads};
    pipeline_serial(&job);
    expected = job.digest;
    contestant = sample->job;
    job.steps = work_ns ? bench_steps_in(work_ns) : 0;
    job.members = team_open(sample);
    sample->values[0] = team_time(sample, run_and_check, &job) / (double)job.count;
    team_close(sample, job.members);
}

/* clang-format off */
BENCH_WORKLOAD(pipeline_row,
    .name = "pipeline",
    .family = "algorithms",
    .summary = "three stages, the middle one parallel and of this length",
    .variants = {"tiny", "1us", "20us"},
    .threads = {2},
    .metrics = {{"time", "ns/item"}},
    .targets = {{BENCH_RATIO, 2, .variant = "tiny"}, {BENCH_RATIO, 1 / 1.05}},
    .entries = {
        {"filch", run, pipeline_filch},
        {"tbb", BENCH_IF_TBB(run), BENCH_IF_TBB(pipeline_tbb)},
        {"serial", run, pipeline_serial, .reference = true},
    })
/* clang-format on */
