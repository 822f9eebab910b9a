/* Reading a pool's counters. Nothing here takes a lock. */
#ifndef FILCH_REPORT_STATS_H
#define FILCH_REPORT_STATS_H

#include <filch/stats.h>

#include "pool/pool.h"
#include "scheduler/worker.h"

filch_stats stats_of_pool(const filch_pool *pool);
filch_worker_state stats_worker_state(const struct worker *worker);

/* A worker's index as users know it: its place among the pool's own, or among guests. */
unsigned stats_worker_number(const struct worker *worker);

#endif
