/* Two pools to judge filch's figures by. */
#include "workload.h"

enum { STACK_SIZE = 1 << 20, SHORTEST_TASK = 1 * MICROSECOND, TASKS_PER_CPU = 4 };

static void start_threads(size_t first, void *(*serve)(void *))
{
    for (size_t index = first; index < trial.cpus; index++) {
        pthread_t thread;
        MUST(thread_start(&thread, STACK_SIZE, serve, (void *)index));
    }
}

static void do_part(size_t part, size_t parts)
{
    do_items(nullptr, trial.items * part / parts, trial.items * (part + 1) / parts);
}

/* A static team, as OpenMP's when it spins: each thread has a fixed part, and never sleeps. For
 * even work no pool can do better. */

static alignas(CACHE_LINE) _Atomic(unsigned) rounds;
static alignas(CACHE_LINE) _Atomic(unsigned) parts_done;

static void *serve_team(void *index)
{
    for (unsigned seen = 0;; seen++) {
        while (atomic_load_explicit(&rounds, memory_order_acquire) == seen)
            cpu_relax();
        do_part((size_t)index, trial.cpus);
        atomic_fetch_add_explicit(&parts_done, 1, memory_order_release);
    }
    return nullptr;
}

void team_start(void)
{
    start_threads(1, serve_team);
}

void team_run(void)
{
    unsigned round = atomic_fetch_add_explicit(&rounds, 1, memory_order_release) + 1;
    do_part(0, trial.cpus);
    while (atomic_load_explicit(&parts_done, memory_order_acquire) != round * (trial.cpus - 1))
        cpu_relax();
}

/* The usual pool: one queue under one mutex. Its tasks are numbered, so the queue is two counts. */

static struct {
    alignas(CACHE_LINE) pthread_mutex_t lock;
    size_t tasks, queued, taken, finished;
    pthread_cond_t has_work, is_idle;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .has_work = PTHREAD_COND_INITIALIZER,
          .is_idle = PTHREAD_COND_INITIALIZER};

static void *serve_mutex_pool(void *unused)
{
    for (pthread_mutex_lock(&pool.lock);;) {
        while (pool.taken == pool.queued)
            pthread_cond_wait(&pool.has_work, &pool.lock);
        size_t task = pool.taken++, tasks = pool.tasks;
        pthread_mutex_unlock(&pool.lock);
        do_part(task % tasks, tasks);
        pthread_mutex_lock(&pool.lock);
        if (++pool.finished == pool.queued)
            pthread_cond_signal(&pool.is_idle);
    }
    return unused;
}

void mutex_pool_start(void)
{
    /* Its users would cut a loop over cheap items into a few tasks per thread. */
    pool.tasks =
        trial.workload->item_ns < SHORTEST_TASK ? (size_t)TASKS_PER_CPU * trial.cpus : trial.items;
    start_threads(0, serve_mutex_pool);
}

void mutex_pool_run(void)
{
    for (size_t left = pool.tasks; left > 0; left--) {
        pthread_mutex_lock(&pool.lock);
        pool.queued++;
        pthread_mutex_unlock(&pool.lock);
        pthread_cond_signal(&pool.has_work);
    }
    pthread_mutex_lock(&pool.lock);
    while (pool.finished != pool.queued)
        pthread_cond_wait(&pool.is_idle, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}
