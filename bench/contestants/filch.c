/* filch with its defaults, apart from the thread count. */
#include "bench.h"

#include <filch.h>

#include <stdlib.h>
#include <sys/param.h>

typedef struct {
    filch_pool *pool;
    filch_fn task;
} task_pool;

static void *forks_create(unsigned threads)
{
    filch_pool *pool;
    BENCH_CHECK(filch_pool_create(&pool, &(filch_config){.parallelism = threads}));
    return pool;
}

static void forks_run(void *pool, bench_fn fn, void *arg)
{
    filch_run(pool, fn, arg);
}

static void forks_join(bench_fn a, void *a_arg, bench_fn b, void *b_arg)
{
    filch_join(a, a_arg, b, b_arg);
}

static void forks_destroy(void *pool)
{
    BENCH_CHECK(filch_pool_destroy(pool));
}

const bench_fork_ops bench_filch_forks = {forks_create, forks_run, forks_join, forks_destroy};

static void *pool_create(const bench_pool_config *config)
{
    task_pool *made = bench_alloc(1, sizeof *made);
    filch_config chosen = {
        .parallelism = config->threads,
        .min_workers = config->max_threads ? config->threads : 0,
        .max_workers = MIN(config->max_threads, FILCH_MAX_WORKERS),
    };
    BENCH_CHECK(filch_pool_create(&made->pool, &chosen));
    made->task = config->task;
    return made;
}

static void pool_submit(void *handle, void *arg)
{
    const task_pool *self = handle;
    BENCH_CHECK(filch_submit(self->pool, self->task, arg));
}

static void pool_submit_batch(void *handle, void *const *args, size_t count)
{
    const task_pool *self = handle;
    BENCH_CHECK(filch_submit_batch(self->pool, self->task, args, count, nullptr));
}

static void pool_destroy(void *handle)
{
    task_pool *self = handle;
    BENCH_CHECK(filch_pool_destroy(self->pool));
    free(self);
}

const bench_pool_ops bench_filch_pool = {
    .create = pool_create,
    .submit = pool_submit,
    .destroy = pool_destroy,
    .submit_batch = pool_submit_batch,
    .blocking_begin = filch_blocking_begin,
    .blocking_end = filch_blocking_end,
};
