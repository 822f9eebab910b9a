#include "observe/dump.h"

#include <filch/dump.h>

static const char *condition(unsigned mode)
{
    static const char *const names[] = {"open",       "PAUSED",    "shut down",
                                        "discarding", "shut down", ""};
    return names[mode_lifecycle(mode)];
}

static void dump_heading(struct output *out, const struct scheduler *pool, const filch_stats *stats)
{
    unsigned most = atomic_load_explicit(&pool->threads.max_workers, memory_order_relaxed);
    put(out, "pool ");
    put_quoted(out, pool->options.name, sizeof pool->options.name);
    put(out, " at ");
    put_hex(out, (uintptr_t)pool);
    put(out, ": ");
    put(out, condition(scheduler_mode(pool)));
    put_count(out, ", parallelism ",
              atomic_load_explicit(&pool->threads.parallelism, memory_order_relaxed), "\n");
    put_count(out, "  workers: ", stats->workers_alive, " alive");
    put_count(out, " of at most ", most, ", ");
    put_count(out, "", stats->workers_busy, " busy, ");
    put_count(out, "", stats->workers_parked, " parked");
    put(out, stats->workers_busy >= most && stats->tasks_queued ? "; SATURATED\n" : "\n");
    put_count(out, "  tasks: ", stats->tasks_queued, " queued, ");
    put_count(out, "", stats->tasks_run, " run, ");
    put_count(out, "", stats->tasks_cancelled, " cancelled\n");
}

static void dump_pool(struct scheduler *scheduler, void *out)
{
    filch_stats stats = stats_of_pool(scheduler);
    dump_heading(out, scheduler, &stats);
    for (unsigned i = 0; i < table_count(&scheduler->workers); i++)
        dump_worker(out, worker_at(scheduler, i));
    dump_queues(out, scheduler, stats.tasks_queued);
}

int filch_pool_dump(filch_pool *pool, int fd)
{
    if (pool && scheduler_is(pool_scheduler(pool), POOL_ORPHANED))
        return -ESHUTDOWN;
    int saved = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    char buffer[2048];
    struct output out = {.file = fd, .buffer = buffer, .capacity = sizeof buffer};
    if (pool)
        dump_pool(pool_scheduler(pool), &out);
    else
        registry_walk(dump_pool, &out);
    put(&out, "end of filch's dump\n");
    int error = output_flush(&out);
    pthread_setcancelstate(cancel_state, &cancel_state);
    errno = saved;
    return error;
}
