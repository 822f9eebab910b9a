/* The contestant's pool, for workloads that submit tasks numbered as in tally.h. */
#ifndef BENCH_POOLING_H
#define BENCH_POOLING_H

#include "bench.h"
#include "support/tally.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const bench_pool_ops *ops;
    void *handle;
} bench_pool;

/* A pool of the sample's thread count, which runs `task` for each submission. */
bench_pool bench_pool_open(const bench_sample *sample, bench_fn task, unsigned max_threads);

/* Gives filch's default pool the sample's thread count. */
void bench_size_default_pool(const bench_sample *sample);

static inline void bench_submit(bench_pool pool, uint64_t number)
{
    pool.ops->submit(pool.handle, tally_number(number));
}

/* Submits the tasks 1 to `count`. */
void bench_submit_all(bench_pool pool, uint64_t count);

/* Each thread that submitted calls this once, unless it is the one that closes the pool. */
void bench_pool_leave(bench_pool pool);

void bench_pool_close(bench_pool pool);

/* Submits the tasks 1 to `count`, closes the pool and checks the tally. Returns the nanoseconds
 * until the last task had finished. */
double bench_time_tasks(bench_sample *sample, bench_pool pool, uint64_t count);

/* Sleeps, and tells the pool beforehand if `declared` and the pool can be told. */
void bench_block(const bench_pool_ops *ops, bool declared, int64_t duration);

#ifdef __cplusplus
}
#endif

#endif
