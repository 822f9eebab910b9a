/* What belongs to the process: the default pool, and what happens at fork(). */
#include "pool/pool.h"
#include "scheduler/port.h"

static pthread_mutex_t default_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(filch_pool *) default_pool;
static bool was_forked;

static int make_default(filch_pool **pool)
{
    pthread_mutex_lock(&default_lock);
    *pool = atomic_load_explicit(&default_pool, memory_order_relaxed);
    int error = *pool ? 0 : filch_pool_create(pool, NULL);
    annotate_release(&default_pool);
    /* Publishes the pool; pairs with the acquire in pool_default. */
    atomic_store_explicit(&default_pool, *pool, memory_order_release);
    pthread_mutex_unlock(&default_lock);
    return error;
}

int pool_default(filch_pool **pool)
{
    /* Pairs with the release in make_default. */
    *pool = atomic_load_explicit(&default_pool, memory_order_acquire);
    annotate_acquire(&default_pool);
    return likely(*pool) ? 0 : make_default(pool);
}

bool process_was_forked(void)
{
    return was_forked;
}

static void before_fork(void)
{
    pthread_mutex_lock(&default_lock);
    ports_before_fork();
}

static void after_fork_in_parent(void)
{
    ports_after_fork(false);
    pthread_mutex_unlock(&default_lock);
}

static void after_fork_in_child(void)
{
    was_forked = true;
    platform_after_fork();
    ports_after_fork(true);
    atomic_store_explicit(&default_pool, NULL, memory_order_relaxed);
    pthread_mutex_unlock(&default_lock);
}

/* liburcu's own handlers are left to the host: installed twice, they deadlock. A child must know
 * that it is one even if its parent made no pool, so this happens at load. */
__attribute__((constructor)) static void watch_for_fork(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
