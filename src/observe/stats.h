/* Reading a pool's counters. Nothing here takes a lock. */
#ifndef FILCH_OBSERVE_STATS_H
#define FILCH_OBSERVE_STATS_H

#include <filch/stats.h>

struct scheduler;

filch_stats stats_of_pool(const struct scheduler *pool);
/* Fills up to `capacity` structs of `size` bytes, and returns how many workers there are. */
size_t stats_of_workers(const struct scheduler *pool, filch_worker_stats *out, size_t capacity,
                        size_t size);

#endif
