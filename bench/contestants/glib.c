/* GLib's GThreadPool. Task numbers start at 1, which suits it: it refuses a NULL argument. */
#include "bench.h"

#include <glib.h>

static bench_fn task;

static void call_task(gpointer arg, gpointer unused)
{
    (void)unused;
    task(arg);
}

static void *create_pool(const bench_pool_config *config, unsigned threads, bool exclusive)
{
    task = config->task;
    return bench_need("a GThreadPool",
                      g_thread_pool_new(call_task, nullptr, (gint)threads, exclusive, nullptr));
}

/* A fixed number of threads of its own. */
static void *create_exclusive(const bench_pool_config *config)
{
    return create_pool(config, config->threads, true);
}

/* Borrows threads, as tasks arrive, from a stock that the whole process shares. */
static void *create_shared(const bench_pool_config *config)
{
    return create_pool(config, MAX(config->threads, config->max_threads), false);
}

static void submit(void *pool, void *arg)
{
    g_thread_pool_push(pool, arg, nullptr);
}

static void destroy(void *pool)
{
    g_thread_pool_free(pool, FALSE, TRUE);
}

const bench_pool_ops bench_glib_pool = {create_exclusive, submit, destroy};
const bench_pool_ops bench_glib_shared_pool = {create_shared, submit, destroy};
