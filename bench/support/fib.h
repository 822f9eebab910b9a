/* The Fibonacci recursion, which several workloads run in different ways. */
#ifndef BENCH_FIB_H
#define BENCH_FIB_H

#include "bench.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Times the entry's job on a sized_job of `usual_n`, or whichever n suits the scale, checks the
 * answer, and stores the nanoseconds per fork as the first metric.
 */
void bench_time_fib(bench_sample *sample, uint64_t usual_n);

#ifdef __cplusplus
}
#endif

#endif
