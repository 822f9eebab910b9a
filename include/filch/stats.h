/** @file
 * Statistics of a pool and of its workers. Any thread may read them at any time, without a lock.
 */
#ifndef FILCH_STATS_H
#define FILCH_STATS_H

#include <filch/base.h>

/** A reading of a pool. Under load the fields are from slightly different moments; after
 * filch_pool_wait() the task totals are exact. */
typedef struct {
    unsigned workers_alive;   /**< Worker threads that exist. */
    unsigned workers_busy;    /**< Those that are in a task, blocked or not. */
    unsigned workers_parked;  /**< Those that sleep for lack of work. */
    unsigned workers_blocked; /**< Busy ones whose permit has been given up. */
    uint64_t tasks_queued;    /**< Accepted and not started, delayed ones included. */
    uint64_t tasks_run;       /**< Finished. Forks are not counted. */
    uint64_t tasks_cancelled; /**< Cancelled or discarded before they started. */
    uint64_t steals;          /**< Times that tasks or a fork were taken from another thread. */
    uint64_t failed_steals;   /**< Attempts that came too late. */
    uint64_t wakeups;         /**< Times that a parked worker was woken. */
    uint64_t barriers;        /**< Process-wide barriers paid to expose forks. */
    uint64_t threads_started; /**< Workers started. */
    uint64_t threads_retired; /**< Workers retired. */
    uint64_t saturations;     /**< Times that work began to wait with `max_workers` all busy. */
    uint64_t busy_ns;         /**< Time that workers spent in tasks, blocked or not. */
    uint64_t idle_ns;         /**< The rest of their lives: searching and parked. */
} filch_stats;

/** What a worker is doing. */
typedef enum {
    FILCH_WORKER_ABSENT,    /**< It has no thread, or its caller has left. */
    FILCH_WORKER_PARKED,    /**< It sleeps for lack of work. */
    FILCH_WORKER_SEARCHING, /**< It looks for work. */
    FILCH_WORKER_RUNNING,   /**< It is in a task. */
    FILCH_WORKER_BLOCKED    /**< It is in a task, and has given up its permit. */
} filch_worker_state;

/** A reading of one worker, over all the threads that have had its index. The counts are its share
 * of those in #filch_stats. */
typedef struct {
    unsigned index; /**< As given to the hooks, and as in the thread's name. */
    /** It stands for outside threads that took part in their own fork-joins. Callers have indexes
     * of their own, and their time is not measured. */
    bool is_caller;
    filch_worker_state state; /**< At the time of the reading. */
    uint64_t tasks_queued;    /**< Entries in its own deque. */
    uint64_t tasks_run;       /**< Tasks that it finished. */
    uint64_t tasks_cancelled; /**< Tasks that it found cancelled. */
    uint64_t steals;          /**< Times that it took tasks or a fork. */
    uint64_t failed_steals;   /**< Times that it came too late. */
    uint64_t wakeups;         /**< Times that it was woken. */
    uint64_t barriers;        /**< Barriers that it paid. */
    uint64_t busy_ns;         /**< Time in tasks. */
    uint64_t idle_ns;         /**< Time searching and parked. */
} filch_worker_stats;

/** Reads the pool's statistics without disturbing it. @return 0; `-EINVAL`. */
FILCH_API int filch_pool_stats(filch_pool *pool, filch_stats *stats);

/** Reads up to `capacity` workers into `stats`: the pool's own in order of index, then callers.
 * `*count` gets the number that there are, which may be more; it never falls.
 * @return 0; `-EINVAL`. */
FILCH_API int filch_pool_worker_stats(filch_pool *pool, filch_worker_stats *stats, size_t capacity,
                                      size_t *count);

/** @cond */
FILCH_API int filch_pool_worker_stats_sized(filch_pool *pool, filch_worker_stats *stats,
                                            size_t capacity, size_t *count, size_t size);
#define filch_pool_worker_stats(...)                                                               \
    filch_pool_worker_stats_sized(__VA_ARGS__, sizeof(filch_worker_stats))
FILCH_API int filch_pool_stats_sized(filch_pool *pool, filch_stats *stats, size_t size);
#define filch_pool_stats(...) filch_pool_stats_sized(__VA_ARGS__, sizeof(filch_stats))
/** @endcond */

#endif
