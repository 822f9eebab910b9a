/* Loops, reduce and scan on pthreadpool, whose one tool is the tiled loop. */
#include "algorithms.h"

#include <pthreadpool.h>

enum { MAX_THREADS = 4096 };

void *pthreadpool_open(size_t threads)
{
    return bench_need("a pthreadpool", pthreadpool_create(threads));
}

void pthreadpool_close(void *pool)
{
    pthreadpool_destroy(pool);
}

static size_t tile_for(size_t count, size_t parts)
{
    return (count + parts - 1) / parts;
}

static void run_tile(void *loop, size_t start, size_t length)
{
    const loop_job *job = loop;
    job->body(job->ctx, start, start + length);
}

static void loop_in_parts(loop_job *job, size_t parts)
{
    pthreadpool_parallelize_1d_tile_1d(job->members.pool, run_tile, job, job->count,
                                       tile_for(job->count, parts), 0);
}

void loop_pthreadpool(void *loop)
{
    loop_in_parts(loop, ((loop_job *)loop)->members.threads);
}

void loop_pthreadpool_fine(void *loop)
{
    loop_in_parts(loop, ((loop_job *)loop)->members.threads * CHUNKS_PER_THREAD);
}

static double sums[MAX_THREADS];

static void sum_tile(void *sum, size_t start, size_t length)
{
    const sum_job *job = sum;
    sums[start / tile_for(job->count, job->members.threads)] =
        sum_range(job, start, start + length);
}

static void scan_tile(void *sum, size_t start, size_t length)
{
    const sum_job *job = sum;
    scan_range(job, start, start + length,
               sums[start / tile_for(job->count, job->members.threads)]);
}

/* Leaves each tile's prefix in `sums`. */
void reduce_pthreadpool(void *sum)
{
    sum_job *job = sum;
    size_t tile = tile_for(job->count, job->members.threads);
    pthreadpool_parallelize_1d_tile_1d(job->members.pool, sum_tile, job, job->count, tile, 0);
    double total = 0;
    for (size_t part = 0; part * tile < job->count; part++) {
        double own = sums[part];
        sums[part] = total;
        total += own;
    }
    job->total = total;
}

void scan_pthreadpool(void *sum)
{
    sum_job *job = sum;
    reduce_pthreadpool(job);
    pthreadpool_parallelize_1d_tile_1d(job->members.pool, scan_tile, job, job->count,
                                       tile_for(job->count, job->members.threads), 0);
}
