#include "api/process.h"

#include "base/sized.h"
#include "pool/pool.h"
#include "scheduler/registry.h"
#include "task/scope.h"

static pthread_mutex_t default_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(filch_pool *) default_pool;
/* Under the lock. */
static struct settings default_settings;
static bool is_configured;

static int make_default_pool(filch_pool **pool)
{
    pthread_mutex_lock(&default_lock);
    *pool = atomic_load_explicit(&default_pool, memory_order_relaxed);
    int error = *pool || is_configured ? 0 : settings_read(&default_settings, nullptr, 0);
    if (!*pool && !error)
        error = pool_create(pool, &default_settings, true);
    annotate_release(&default_pool);
    /* Publishes the pool; pairs with the acquire in default_scheduler. */
    atomic_store_explicit(&default_pool, *pool, memory_order_release);
    pthread_mutex_unlock(&default_lock);
    return error;
}

struct scheduler *default_scheduler(int *error)
{
    /* Pairs with the release in make_default_pool. */
    filch_pool *pool = atomic_load_explicit(&default_pool, memory_order_acquire);
    annotate_acquire(&default_pool);
    *error = likely(pool) ? 0 : make_default_pool(&pool);
    return pool_scheduler(pool);
}

int filch_default_pool_configure_sized(const filch_config *config, size_t size)
{
    struct settings settings;
    int error = settings_read(&settings, config, size);
    if (error || (error = settings_bounds(&settings, 1, &(struct bounds){})))
        return error;
    pthread_mutex_lock(&default_lock);
    bool exists = atomic_load_explicit(&default_pool, memory_order_relaxed) != nullptr;
    if (!exists) {
        default_settings = settings;
        is_configured = true;
    }
    pthread_mutex_unlock(&default_lock);
    return exists ? -EBUSY : 0;
}

int(filch_default_pool_configure)(const filch_config *config)
{
    return filch_default_pool_configure_sized(config,
                                              SIZE_THROUGH(filch_config, inherit_signal_mask));
}

static void before_fork(void)
{
    pthread_mutex_lock(&default_lock);
    registry_before_fork();
    scopes_before_fork();
}

static void after_fork_in_parent(void)
{
    scopes_after_fork();
    registry_after_fork(false);
    pthread_mutex_unlock(&default_lock);
}

static void after_fork_in_child(void)
{
    platform_after_fork();
    reclaim_after_fork();
    wait_queues_clear();
    scopes_after_fork();
    registry_after_fork(true);
    /* What the thread does from here on answers to no task of the parent's. */
    for (struct frame *frame = this_thread.frame; frame; frame = frame->outer)
        frame->home = nullptr;
    cancel_epoch_raise();
    atomic_store_explicit(&default_pool, nullptr, memory_order_relaxed);
    pthread_mutex_unlock(&default_lock);
}

/* A child must know that it is one even if its parent made no pool, so this happens at load. */
__attribute__((constructor)) static void watch_for_fork(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
