/* Which CPUs share their last cache, as Linux describes it under /sys. */
#ifndef FILCH_PLATFORM_TOPOLOGY_H
#define FILCH_PLATFORM_TOPOLOGY_H

/* The lowest CPU that shares the highest-level cache of `cpu`; 0 if that cannot be read. Every path
 * is taken below `root`, which is "" outside tests. */
unsigned topology_cache_leader(const char *root, unsigned cpu);

#endif
