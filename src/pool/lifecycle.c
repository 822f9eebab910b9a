/* Making and destroying a pool. */
#include "base/sized.h"
#include "pool/pool.h"
#include "scheduler/worker.h"

static void free_pool(struct record_heap *records)
{
    filch_pool *pool = pool_of(container_of(records, struct scheduler, records));
    scheduler_destroy(&pool->scheduler);
    pthread_mutex_destroy(&pool->control_lock);
    memory_release(&pool->settings.config.allocator, pool, sizeof *pool);
}

/* For a pool that holds no task. */
static void tear_down(filch_pool *pool, bool has_manager)
{
    struct scheduler *scheduler = &pool->scheduler;
    atomic_fetch_or_explicit(&scheduler->mode, MODE_CLOSED | MODE_STOPPING, memory_order_relaxed);
    if (has_manager) {
        scheduler_ring_manager(scheduler);
        for (unsigned i = 0; i < roster_count(&scheduler->workers); i++)
            parker_release(&worker_at(scheduler, i)->parker);
        pthread_join(pool->manager, NULL);
    }
    crew_join_and_free(pool);
    sweeper_stop(&pool->sweeper);
    ports_await_calls(scheduler, FILCH_FOREVER);
    trace_detach(&pool->traced);
    ports_shut(scheduler);
    scheduler_close(scheduler, free_pool);
}

static int start(filch_pool *pool, struct bounds bounds)
{
    const filch_config *config = &pool->settings.config;
    struct scheduler_options options = {.allocator = config->allocator,
                                        .queue_limit = config->queue_limit,
                                        .spin_ns = config->spin_ns,
                                        .cpus = pool->settings.cpus,
                                        .fifo = config->fifo || bounds.max_workers == 1,
                                        .forked = process_was_forked()};
    pthread_mutex_init(&pool->control_lock, NULL);
    int error = scheduler_init(&pool->scheduler, &options);
    pool_set_bounds(pool, bounds);
    trace_attach(&pool->traced, &pool->scheduler, pool->settings.name, bounds.parallelism);
    if (!error)
        error = ports_open(&pool->scheduler);
    if (!error)
        error = crew_start(pool);
    return error ? error : thread_start(&pool->manager, config->stack_size, manager_run, pool);
}

int filch_pool_create_sized(filch_pool **created, const filch_config *config, size_t size)
{
    if (!created)
        return -EINVAL;
    *created = NULL;
    struct settings settings = {0};
    struct bounds bounds;
    int error = settings_read(&settings, config, size);
    if (!error)
        error = settings_bounds(&settings, settings.config.min_workers, settings.config.max_workers,
                                &bounds);
    if (error)
        return error;

    filch_pool *pool = memory_allocate_zeroed(&settings.config.allocator, sizeof *pool);
    if (!pool)
        return -ENOMEM;
    pool->settings = settings;
    error = start(pool, bounds);
    if (error)
        tear_down(pool, false);
    else
        *created = pool;
    return error;
}

int(filch_pool_create)(filch_pool **pool, const filch_config *config)
{
    return filch_pool_create_sized(pool, config, SIZE_THROUGH(filch_config, allocator));
}

int filch_pool_destroy(filch_pool *pool)
{
    /* An orphan's structures may be half changed, and its pages are shared with the parent until
     * written, so they are left as they are. */
    if (!pool || scheduler_is_orphaned(&pool->scheduler))
        return 0;
    int error = filch_pool_shutdown(pool, FILCH_DRAIN, FILCH_FOREVER);
    if (!error)
        tear_down(pool, true);
    return error;
}
