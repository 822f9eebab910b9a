/* thpool.h as a fixed-size, first-in first-out filch pool. It uses the public API only. */
#pragma GCC visibility push(default)
#include <thpool.h>
#pragma GCC visibility pop

#include <filch.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { SMALLEST_STACK = 64 * 1024 };

struct thpool_ {
    filch_pool *pool;
    atomic_bool destroying;
};

/* Jobs were written for the stack of a plain pthread, which follows `ulimit -s`. */
static size_t plain_thread_stack_size(void)
{
    pthread_attr_t attributes;
    size_t size = 0;
    if (pthread_attr_init(&attributes) != 0)
        return 0;
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
    return size < SMALLEST_STACK ? SMALLEST_STACK : size;
}

threadpool thpool_init(int num_threads)
{
    if (num_threads < 1) {
        errno = EINVAL;
        return nullptr;
    }
    threadpool self = malloc(sizeof *self);
    if (!self)
        return nullptr;
    atomic_init(&self->destroying, false);

    filch_config config = {
        .name = "thpool",
        .min_workers = (unsigned)num_threads,
        .max_workers = (unsigned)num_threads,
        .parallelism = (unsigned)num_threads,
        .stack_size = plain_thread_stack_size(),
        .fifo = true,
        .inherit_signal_mask = true,
    };
    int error = filch_pool_create(&self->pool, &config);
    if (error) {
        free(self);
        errno = -error;
        return nullptr;
    }
    return self;
}

int thpool_add_work(threadpool pool, void (*fn)(void *), void *arg)
{
    int error = pool ? filch_submit(pool->pool, fn, arg) : -EINVAL;
    if (!error)
        return 0;
    /* A job cannot know that its pool is going away: what it adds is dropped like the rest. */
    if (error == -ESHUTDOWN && atomic_load(&pool->destroying))
        return 0;
    errno = -error;
    return -1;
}

void thpool_wait(threadpool pool)
{
    if (pool)
        filch_pool_wait(pool->pool, FILCH_FOREVER);
}

void thpool_pause(threadpool pool)
{
    if (pool)
        filch_pool_pause(pool->pool);
}

void thpool_resume(threadpool pool)
{
    if (pool)
        filch_pool_resume(pool->pool);
}

void thpool_destroy(threadpool pool)
{
    if (!pool)
        return;
    atomic_store(&pool->destroying, true);
    if (filch_pool_shutdown(pool->pool, FILCH_DISCARD, FILCH_FOREVER) == -EDEADLK)
        return;
    filch_pool_destroy(pool->pool);
    free(pool);
}

int thpool_num_threads_working(threadpool pool)
{
    filch_stats stats;
    if (!pool || filch_pool_stats(pool->pool, &stats) != 0)
        return 0;
    return (int)stats.workers_busy;
}
