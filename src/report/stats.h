/* Reading a pool's counters. Nothing here takes a lock. */
#ifndef FILCH_REPORT_STATS_H
#define FILCH_REPORT_STATS_H

#include <filch/stats.h>

#include "pool/pool.h"
#include "scheduler/worker.h"

filch_stats stats_of_pool(const filch_pool *pool);

#endif
