#include "support/pooling.h"

#include "support/system.h"

#include <filch.h>

bench_pool bench_pool_open(const bench_sample *sample, bench_fn task, unsigned max_threads)
{
    const bench_pool_ops *ops = sample->library->pool;
    if (max_threads != 0 && max_threads < sample->threads)
        max_threads = sample->threads;
    bench_pool_config config = {task, sample->threads, max_threads};
    return (bench_pool){ops, ops->create(&config)};
}

void bench_size_default_pool(const bench_sample *sample)
{
    BENCH_CHECK(filch_default_pool_configure(&(filch_config){.parallelism = sample->threads}));
}

void bench_submit_all(bench_pool pool, uint64_t count)
{
    for (uint64_t number = 1; number <= count; number++)
        bench_submit(pool, number);
}

void bench_pool_leave(bench_pool pool)
{
    if (pool.ops->leave)
        pool.ops->leave(pool.handle);
}

void bench_pool_close(bench_pool pool)
{
    bench_pool_leave(pool);
    pool.ops->destroy(pool.handle);
}

double bench_time_tasks(bench_sample *sample, bench_pool pool, uint64_t count)
{
    bench_start(sample);
    bench_submit_all(pool, count);
    tally_wait(count);
    double length = bench_stop(sample);
    bench_pool_close(pool);
    tally_expect(count, 1);
    return length;
}

void bench_block(const bench_pool_ops *ops, bool declared, int64_t duration)
{
    bool tell = declared && ops->blocking_begin;
    if (tell)
        ops->blocking_begin();
    bench_sleep(duration);
    if (tell)
        ops->blocking_end();
}
