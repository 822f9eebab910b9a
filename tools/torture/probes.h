/* Probes: bounds that can be checked only while nothing else uses the pool. They run at the end of
 * a round, on a pool that its random program has worn. */
#ifndef TORTURE_PROBES_H
#define TORTURE_PROBES_H

#include "round.h"

/* Rounds of futures that all end leave nothing behind. The pool must use the counting allocator. */
void probe_memory(filch_pool *pool);

/* An urgent task starts while a loop holds every slot. This lifts the pool's cap. */
void probe_lateness(filch_pool *pool, dice *d);

#endif
