/* The classic pool, written with care: one mutex, one condition variable and a FIFO ring. It does
 * not allocate per task, signals only if a worker sleeps, and signals after unlocking.
 *
 * The managed version adds the classic manager, which looks at the queue once a period, doubles the
 * workers if tasks wait, and retires an idle one if none do.
 */
#include "bench.h"
#include "support/system.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { FIRST_CAPACITY = 1024 };

/* Managers in the field look every second or two; this one is given a better chance. */
#define MANAGER_PERIOD_NS (100 * BENCH_MS)

typedef struct {
    bench_pool_config config;
    pthread_t manager;
    pthread_t *workers;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t work_ready, closed;
    void **ring;
    size_t capacity, head, tail; /* the capacity is a power of two */
    unsigned started, sleeping;
    unsigned wanted; /* workers of this index and above retire */
    bool closing;
} mutex_pool;

typedef struct {
    mutex_pool *pool;
    unsigned index;
} worker_start;

static void *work(void *arg)
{
    worker_start self = *(worker_start *)arg;
    free(arg);
    mutex_pool *pool = self.pool;
    pthread_mutex_lock(&pool->lock);
    for (;;) {
        if (pool->head != pool->tail) {
            void *task_arg = pool->ring[pool->head++ & (pool->capacity - 1)];
            pthread_mutex_unlock(&pool->lock);
            pool->config.task(task_arg);
            pthread_mutex_lock(&pool->lock);
        } else if (self.index >= pool->wanted) {
            break;
        } else {
            pool->sleeping++;
            pthread_cond_wait(&pool->work_ready, &pool->lock);
            pool->sleeping--;
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return nullptr;
}

/* Called with the lock held, which it drops while joining. */
static void resize(mutex_pool *pool, unsigned wanted)
{
    pool->wanted = wanted;
    for (; pool->started < wanted; pool->started++) {
        worker_start *start = bench_alloc(1, sizeof *start);
        *start = (worker_start){pool, pool->started};
        BENCH_CHECK(pthread_create(&pool->workers[pool->started], nullptr, work, start));
    }
    if (pool->started > wanted)
        pthread_cond_broadcast(&pool->work_ready);
    while (pool->started > wanted) {
        pthread_t leaving = pool->workers[--pool->started];
        pthread_mutex_unlock(&pool->lock);
        pthread_join(leaving, nullptr);
        pthread_mutex_lock(&pool->lock);
    }
}

static void *create(const bench_pool_config *config)
{
    mutex_pool *pool = bench_alloc(1, sizeof *pool);
    pool->config = *config;
    if (config->max_threads < config->threads)
        pool->config.max_threads = config->threads;
    pool->workers = bench_alloc(pool->config.max_threads, sizeof *pool->workers);
    pool->capacity = FIRST_CAPACITY;
    pool->ring = bench_alloc(pool->capacity, sizeof *pool->ring);
    pthread_mutex_init(&pool->lock, nullptr);
    pthread_cond_init(&pool->work_ready, nullptr);
    pthread_cond_init(&pool->closed, nullptr);
    pthread_mutex_lock(&pool->lock);
    resize(pool, config->threads);
    pthread_mutex_unlock(&pool->lock);
    return pool;
}

static void grow_ring(mutex_pool *pool)
{
    size_t capacity = 2 * pool->capacity;
    void **ring = bench_alloc(capacity, sizeof *ring);
    for (size_t i = pool->head; i != pool->tail; i++)
        ring[i & (capacity - 1)] = pool->ring[i & (pool->capacity - 1)];
    free(pool->ring);
    pool->ring = ring;
    pool->capacity = capacity;
}

static void submit_batch(void *handle, void *const *args, size_t count)
{
    mutex_pool *pool = handle;
    pthread_mutex_lock(&pool->lock);
    for (size_t i = 0; i < count; i++) {
        if (pool->tail - pool->head == pool->capacity)
            grow_ring(pool);
        pool->ring[pool->tail++ & (pool->capacity - 1)] = args[i];
    }
    bool anyone_asleep = pool->sleeping > 0;
    pthread_mutex_unlock(&pool->lock);
    if (anyone_asleep)
        (count == 1 ? pthread_cond_signal : pthread_cond_broadcast)(&pool->work_ready);
}

static void submit(void *pool, void *arg)
{
    submit_batch(pool, &arg, 1);
}

static void destroy(void *handle)
{
    mutex_pool *pool = handle;
    pthread_mutex_lock(&pool->lock);
    resize(pool, 0);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_destroy(&pool->closed);
    pthread_cond_destroy(&pool->work_ready);
    pthread_mutex_destroy(&pool->lock);
    free(pool->ring);
    free(pool->workers);
    free(pool);
}

const bench_pool_ops bench_mutex_pool = {create, submit, destroy, submit_batch};

static void *manage(void *arg)
{
    mutex_pool *pool = arg;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        int64_t due = bench_now() + MANAGER_PERIOD_NS;
        struct timespec deadline = {due / BENCH_SECOND, due % BENCH_SECOND};
        if (pthread_cond_clockwait(&pool->closed, &pool->lock, CLOCK_MONOTONIC, &deadline) == 0)
            continue;
        unsigned doubled = 2 * pool->started, most = pool->config.max_threads;
        if (pool->head != pool->tail)
            resize(pool, doubled < most ? doubled : most);
        else if (pool->sleeping > 0 && pool->started > pool->config.threads)
            resize(pool, pool->started - 1);
    }
    pthread_mutex_unlock(&pool->lock);
    return nullptr;
}

static void *create_managed(const bench_pool_config *config)
{
    mutex_pool *pool = create(config);
    BENCH_CHECK(pthread_create(&pool->manager, nullptr, manage, pool));
    return pool;
}

static void destroy_managed(void *handle)
{
    mutex_pool *pool = handle;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->closed);
    pthread_join(pool->manager, nullptr);
    destroy(pool);
}

const bench_pool_ops bench_managed_pool = {create_managed, submit, destroy_managed, submit_batch};
