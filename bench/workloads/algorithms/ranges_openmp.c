/* Loops, reduce and scan on OpenMP. Each iteration is a range, so that the body vectorises. */
#include "algorithms.h"

#include <omp.h>

enum { MAX_THREADS = 4096 };

static size_t edge(size_t count, size_t part, size_t parts)
{
    return count * part / parts;
}

void loop_openmp_static(void *loop)
{
    const loop_job *job = loop;
#pragma omp parallel num_threads((int)job->members.threads)
    {
        size_t part = (size_t)omp_get_thread_num(), parts = (size_t)omp_get_num_threads();
        job->body(job->ctx, edge(job->count, part, parts), edge(job->count, part + 1, parts));
    }
}

void loop_openmp_dynamic(void *loop)
{
    const loop_job *job = loop;
    size_t parts = job->members.threads * CHUNKS_PER_THREAD;
#pragma omp parallel for schedule(dynamic) num_threads((int)job->members.threads)
    for (size_t part = 0; part < parts; part++)
        job->body(job->ctx, edge(job->count, part, parts), edge(job->count, part + 1, parts));
}

void loop_openmp_guided(void *loop)
{
    const loop_job *job = loop;
    size_t parts = job->members.threads * CHUNKS_PER_THREAD;
#pragma omp parallel for schedule(guided) num_threads((int)job->members.threads)
    for (size_t part = 0; part < parts; part++)
        job->body(job->ctx, edge(job->count, part, parts), edge(job->count, part + 1, parts));
}

void reduce_openmp(void *sum)
{
    sum_job *job = sum;
    double total = 0;
#pragma omp parallel num_threads((int)job->members.threads) reduction(+ : total)
    {
        size_t part = (size_t)omp_get_thread_num(), parts = (size_t)omp_get_num_threads();
        total += sum_range(job, edge(job->count, part, parts), edge(job->count, part + 1, parts));
    }
    job->total = total;
}

/* Two passes in one region. */
void scan_openmp(void *sum)
{
    static double sums[MAX_THREADS];
    sum_job *job = sum;
#pragma omp parallel num_threads((int)job->members.threads)
    {
        size_t part = (size_t)omp_get_thread_num(), parts = (size_t)omp_get_num_threads();
        size_t lo = edge(job->count, part, parts), hi = edge(job->count, part + 1, parts);
        if (part + 1 < parts)
            sums[part] = sum_range(job, lo, hi);
#pragma omp barrier
        double prefix = 0;
        for (size_t earlier = 0; earlier < part; earlier++)
            prefix += sums[earlier];
        prefix = scan_range(job, lo, hi, prefix);
        if (part + 1 == parts)
            job->total = prefix;
    }
}
