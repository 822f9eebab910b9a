#include "observe/dump.h"

#include <filch/dump.h>

#include "observe/stats.h"

static void dump_heading(struct output *out, const struct pool_snapshot *pool, const void *address,
                         const filch_stats *stats)
{
    static const char *const conditions[] = {[SEEN_OPEN] = "open",
                                             [SEEN_PAUSED] = "PAUSED",
                                             [SEEN_SHUT_DOWN] = "shut down",
                                             [SEEN_DISCARDING] = "discarding",
                                             [SEEN_ORPHANED] = "the parent's"};
    put(out, "pool ");
    put_quoted(out, pool->name, strlen(pool->name));
    put(out, " at ");
    put_hex(out, (uintptr_t)address);
    put(out, ": ");
    put(out, conditions[pool->condition]);
    put_count(out, ", parallelism ", pool->parallelism, "\n");
    put_count(out, "  workers: ", stats->workers_alive, " alive");
    put_count(out, " of at most ", pool->max_workers, ", ");
    put_count(out, "", stats->workers_busy, " busy, ");
    put_count(out, "", stats->workers_parked, " parked");
    put(out,
        stats->workers_busy >= pool->max_workers && stats->tasks_queued ? "; SATURATED\n" : "\n");
    put_count(out, "  tasks: ", stats->tasks_queued, " queued, ");
    put_count(out, "", stats->tasks_run, " run, ");
    put_count(out, "", stats->tasks_cancelled, " cancelled\n");
}

static void dump_pool(struct scheduler *pool, void *out)
{
    struct pool_snapshot snapshot = inspect_pool(pool);
    filch_stats stats = stats_of_pool(pool);
    dump_heading(out, &snapshot, pool, &stats);
    for (unsigned i = 0; i < snapshot.workers; i++)
        dump_worker(out, pool, i);
    for (unsigned i = 0; i < snapshot.producers; i++)
        dump_outsider(out, pool, i);
    dump_queues(out, pool, stats.tasks_queued);
    if (snapshot.periodic_timers)
        put_count(out, "  periodic timers: ", snapshot.periodic_timers, "\n");
}

int filch_pool_dump(filch_pool *pool, int fd)
{
    /* A pool begins with its scheduler. */
    struct scheduler *scheduler = (struct scheduler *)pool;
    if (pool && inspect_pool(scheduler).condition == SEEN_ORPHANED)
        return -ESHUTDOWN;
    int saved = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    char buffer[2048];
    struct output out = {.file = fd, .buffer = buffer, .capacity = sizeof buffer};
    if (pool)
        dump_pool(scheduler, &out);
    else
        inspect_each_pool(dump_pool, &out);
    put(&out, "end of filch's dump\n");
    int error = output_flush(&out);
    pthread_setcancelstate(cancel_state, &cancel_state);
    errno = saved;
    return error;
}
