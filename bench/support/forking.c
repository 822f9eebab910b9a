#include "support/forking.h"

const bench_fork_ops *bench_forks;

double bench_time_forks(bench_sample *sample, bench_fork_job job)
{
    bench_forks = sample->library->forks;
    void *pool = bench_forks->create(sample->threads);
    while (bench_repeat(sample)) {
        bench_forks->run(pool, sample->job, job.arg);
        job.check(job.arg);
    }
    bench_forks->destroy(pool);
    return bench_ns_per(sample, job.items);
}

typedef struct {
    size_t begin, end;
    void (*leaf)(size_t index);
} span;

static void split_span(void *arg)
{
    const span *whole = arg;
    if (whole->end - whole->begin == 1) {
        whole->leaf(whole->begin);
        return;
    }
    size_t middle = whole->begin + (whole->end - whole->begin) / 2;
    span left = {whole->begin, middle, whole->leaf}, right = {middle, whole->end, whole->leaf};
    bench_forks->join(split_span, &left, split_span, &right);
}

void bench_split(size_t count, void (*leaf)(size_t index))
{
    split_span(&(span){0, count, leaf});
}
