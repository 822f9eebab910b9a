/** @file
 * Statistics.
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
    unsigned workers_blocked; /**< Busy ones whose run slot has been given up. */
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
} filch_stats;

/** Reads the pool's statistics without disturbing it. @return 0; `-EINVAL`. */
FILCH_API int filch_pool_stats(filch_pool *pool, filch_stats *stats);

/** @cond */
FILCH_API int filch_pool_stats_sized(filch_pool *pool, filch_stats *stats, size_t size);
#define filch_pool_stats(...) filch_pool_stats_sized(__VA_ARGS__, sizeof(filch_stats))
/** @endcond */

#endif
