#include "algorithms.h"

#include "support/system.h"

#include <filch.h>

#include <stdlib.h>
#include <string.h>

#define WARM_UP_NS (10 * BENCH_MS)

bool team_plays(const bench_sample *sample, const char *library)
{
    return strncmp(sample->contestant, library, strlen(library)) == 0;
}

team team_open(const bench_sample *sample)
{
    const bench_fork_ops *forks = sample->library ? sample->library->forks : nullptr;
    team members = {.threads = sample->threads};
    if (forks)
        members.pool = forks->create(sample->threads);
    if (team_plays(sample, "tbb") || team_plays(sample, "rayon"))
        members.entrance = forks;
#if BENCH_HAVE_PTHREADPOOL
    if (team_plays(sample, "pthreadpool"))
        members.pool = pthreadpool_open(sample->threads);
#endif
    return members;
}

void team_close(const bench_sample *sample, team members)
{
    if (sample->library && sample->library->forks)
        sample->library->forks->destroy(members.pool);
#if BENCH_HAVE_PTHREADPOOL
    if (team_plays(sample, "pthreadpool"))
        pthreadpool_close(members.pool);
#endif
}

double team_time(bench_sample *sample, bench_fn fn, void *job)
{
    for (int64_t warm = bench_now() + (int64_t)bench_scaled(sample, WARM_UP_NS);
         bench_now() < warm;)
        team_run(fn, job);
    while (bench_repeat(sample))
        team_run(fn, job);
    return bench_ns_per(sample, 1);
}

void loop_filch(void *loop)
{
    const loop_job *job = loop;
    BENCH_CHECK(filch_for(job->members.pool, 0, job->count, job->body, job->ctx));
}

void loop_serial(void *loop)
{
    const loop_job *job = loop;
    job->body(job->ctx, 0, job->count);
}

size_t range_size(const bench_sample *sample)
{
    static const char *const sizes[] = {RANGE_SIZES};
    return bench_scaled(sample, strtoul(sizes[sample->variant], nullptr, 10));
}
