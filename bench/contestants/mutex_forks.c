/* Fork-join on one mutex, one condition variable and a FIFO, as an expert would write it.
 *
 * A forked job lives on its parent's stack, so nothing is allocated. The parent takes it back if
 * nobody has started it, and otherwise runs other jobs while it waits, so no worker is lost.
 */
#include "bench.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

/* Waiters nest unrelated jobs, which takes far more stack than the recursion alone. */
#define STACK_SIZE ((size_t)256 << 20)

typedef struct job {
    bench_fn fn;
    void *arg;
    enum { QUEUED, RUNNING, DONE } state;
    TAILQ_ENTRY(job) link;
} job;

/* `join` is not told its pool, so there is just this one. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed; /* a job was queued or finished */
    TAILQ_HEAD(, job) queue;
    unsigned sleeping;
    bool closing;
    pthread_t *workers;
    unsigned worker_count;
} pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, TAILQ_HEAD_INITIALIZER(pool.queue)};

/* Runs the oldest job, or sleeps until something changes. The lock is held before and after. */
static void help_or_sleep(void)
{
    job *oldest = TAILQ_FIRST(&pool.queue);
    if (!oldest) {
        pool.sleeping++;
        pthread_cond_wait(&pool.changed, &pool.lock);
        pool.sleeping--;
        return;
    }
    TAILQ_REMOVE(&pool.queue, oldest, link);
    oldest->state = RUNNING;
    pthread_mutex_unlock(&pool.lock);
    oldest->fn(oldest->arg);
    pthread_mutex_lock(&pool.lock);
    oldest->state = DONE;
    if (pool.sleeping > 0)
        pthread_cond_broadcast(&pool.changed);
}

static void *work(void *unused)
{
    pthread_mutex_lock(&pool.lock);
    while (!pool.closing)
        help_or_sleep();
    pthread_mutex_unlock(&pool.lock);
    return unused;
}

static void *create(unsigned threads)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pool.worker_count = threads - 1; /* the caller of `run` is the last */
    pool.workers = bench_alloc(threads, sizeof *pool.workers);
    for (unsigned i = 0; i < pool.worker_count; i++)
        BENCH_CHECK(pthread_create(&pool.workers[i], &attributes, work, nullptr));
    pthread_attr_destroy(&attributes);
    return &pool;
}

static void run(void *handle, bench_fn fn, void *arg)
{
    (void)handle;
    fn(arg);
}

static void join(bench_fn a, void *a_arg, bench_fn b, void *b_arg)
{
    job forked = {b, b_arg, QUEUED};
    pthread_mutex_lock(&pool.lock);
    TAILQ_INSERT_TAIL(&pool.queue, &forked, link);
    bool anyone_asleep = pool.sleeping > 0;
    pthread_mutex_unlock(&pool.lock);
    if (anyone_asleep)
        pthread_cond_signal(&pool.changed);

    a(a_arg);

    pthread_mutex_lock(&pool.lock);
    bool untouched = forked.state == QUEUED;
    if (untouched)
        TAILQ_REMOVE(&pool.queue, &forked, link);
    while (forked.state == RUNNING)
        help_or_sleep();
    pthread_mutex_unlock(&pool.lock);
    if (untouched)
        b(b_arg);
}

typedef struct {
    bench_fn fn;
    char *items;
    size_t item_size, count;
} slice;

static void run_slice(void *arg)
{
    const slice *whole = arg;
    if (whole->count == 1) {
        whole->fn(whole->items);
    } else if (whole->count > 1) {
        slice left = *whole, right = *whole;
        left.count /= 2;
        right.count -= left.count;
        right.items += left.count * whole->item_size;
        join(run_slice, &left, run_slice, &right);
    }
}

static void each(bench_fn fn, void *items, size_t item_size, size_t count)
{
    run_slice(&(slice){fn, items, item_size, count});
}

static void destroy(void *handle)
{
    (void)handle;
    pthread_mutex_lock(&pool.lock);
    pool.closing = true;
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_broadcast(&pool.changed);
    for (unsigned i = 0; i < pool.worker_count; i++)
        pthread_join(pool.workers[i], nullptr);
    free(pool.workers);
}

const bench_fork_ops bench_mutex_forks = {create, run, join, destroy, each};
