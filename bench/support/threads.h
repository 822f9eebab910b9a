/* Threads of the benchmark's own, outside any pool. */
#ifndef BENCH_THREADS_H
#define BENCH_THREADS_H

#include "bench.h"

/* Calls `fn` with each index below `count`, each on a new thread, once all the threads exist.
 * Returns when all have ended. */
void bench_on_threads(size_t count, void (*fn)(size_t index));

#endif
