/* The calls of filch/pool.h and filch/stats.h. */
#include <filch/stats.h>

#include "api/process.h"
#include "base/sized.h"
#include "observe/stats.h"
#include "pool/pool.h"
#include "scheduler/permit.h"
#include "task/stopping.h"

int filch_pool_create_sized(filch_pool **created, const filch_config *config, size_t size)
{
    if (!created)
        return -EINVAL;
    *created = nullptr;
    struct settings settings;
    int error = settings_read(&settings, config, size);
    return error ? error : pool_create(created, &settings, false);
}

int(filch_pool_create)(filch_pool **pool, const filch_config *config)
{
    return filch_pool_create_sized(pool, config, SIZE_THROUGH(filch_config, allocator));
}

/* An orphan's locks may be held for ever. */
static int resolve_living(filch_pool **pool)
{
    struct scheduler *scheduler;
    int error = resolve_pool(thread_self(), *pool, &scheduler);
    *pool = pool_of(scheduler);
    return error ? error : scheduler_is(scheduler, POOL_ORPHANED) ? -ESHUTDOWN : 0;
}

static int resolve_for_waiting(filch_pool **pool)
{
    int error = resolve_living(pool);
    return error ? error : thread_is_in_pool(pool_scheduler(*pool)) ? -EDEADLK : 0;
}

int filch_pool_pause(filch_pool *pool)
{
    int error = resolve_living(&pool);
    return error ? error : pool_set_paused(pool, true);
}

int filch_pool_resume(filch_pool *pool)
{
    int error = resolve_living(&pool);
    return error ? error : pool_set_paused(pool, false);
}

int filch_pool_resize(filch_pool *pool, unsigned min_workers, unsigned max_workers)
{
    int error = resolve_living(&pool);
    return error ? error : pool_resize(pool, min_workers, max_workers);
}

unsigned filch_pool_parallelism(filch_pool *pool)
{
    if (resolve_living(&pool) == 0)
        pool_follow_cpus(pool, clock_now());
    return pool ? atomic_load_explicit(&pool_scheduler(pool)->threads.parallelism,
                                       memory_order_relaxed)
                : 1;
}

int filch_pool_wait(filch_pool *pool, int64_t timeout)
{
    int error = resolve_for_waiting(&pool);
    return error ? error : pool_await_quiescence(pool, deadline_after(timeout)) ? 0 : -ETIMEDOUT;
}

int filch_pool_shutdown(filch_pool *pool, filch_shutdown_mode mode, int64_t timeout)
{
    int error = mode == FILCH_DRAIN || mode == FILCH_DISCARD ? resolve_for_waiting(&pool) : -EINVAL;
    if (error)
        return error;
    enum lifecycle stage = mode == FILCH_DRAIN ? POOL_DRAINING : POOL_DISCARDING;
    return pool_shut_down(pool, stage, deadline_after(timeout)) ? 0 : -ETIMEDOUT;
}

/* An orphan's structures may be half changed, and its pages are shared with the parent until they
 * are written, so it is left as it is. */
static bool needs_freeing(filch_pool *pool)
{
    return pool && !scheduler_is(pool_scheduler(pool), POOL_ORPHANED);
}

int filch_pool_destroy(filch_pool *pool)
{
    if (!needs_freeing(pool))
        return 0;
    if (thread_is_in_pool(pool_scheduler(pool)))
        return -EDEADLK;
    pool_destroy(pool);
    return 0;
}

void filch_pool_close(filch_pool *pool, filch_fn closed, void *arg)
{
    if (needs_freeing(pool))
        pool_close(pool, closed, arg);
    else if (closed)
        closed(arg);
}

void **filch_impl_v2_pool_data(filch_pool *pool)
{
    return &(pool ? pool : pool_of(thread_self()->context->scheduler))->makers_data;
}

void filch_blocking_begin(void)
{
    int saved = errno;
    yield_permits(thread_self(), WAIT_REGION, nullptr);
    errno = saved;
}

void filch_blocking_end(void)
{
    resume_permits(thread_self());
}

int filch_pool_stats_sized(filch_pool *pool, filch_stats *out, size_t size)
{
    struct scheduler *scheduler;
    int error = out ? resolve_pool(thread_self(), pool, &scheduler) : -EINVAL;
    if (error)
        return error;
    filch_stats stats = stats_of_pool(scheduler);
    sized_copy(out, size, &stats, sizeof stats);
    return 0;
}

int(filch_pool_stats)(filch_pool *pool, filch_stats *stats)
{
    return filch_pool_stats_sized(pool, stats, SIZE_THROUGH(filch_stats, idle_ns));
}

int filch_pool_worker_stats_sized(filch_pool *pool, filch_worker_stats *out, size_t capacity,
                                  size_t *count, size_t size)
{
    struct scheduler *scheduler;
    int error =
        count && (out || !capacity) ? resolve_pool(thread_self(), pool, &scheduler) : -EINVAL;
    if (!error)
        *count = stats_of_workers(scheduler, out, capacity, size);
    return error;
}

int(filch_pool_worker_stats)(filch_pool *pool, filch_worker_stats *stats, size_t capacity,
                             size_t *count)
{
    return filch_pool_worker_stats_sized(pool, stats, capacity, count,
                                         SIZE_THROUGH(filch_worker_stats, idle_ns));
}
