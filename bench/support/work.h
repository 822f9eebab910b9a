/* Stand-ins for real work: a hash, and a computation of a chosen length. */
#ifndef BENCH_WORK_H
#define BENCH_WORK_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The SplitMix64 generator's output for a given state. */
static inline uint64_t bench_hash(uint64_t x)
{
    x += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

/* A gap between random arrivals, the same for each seed. */
int64_t bench_exponential(uint64_t seed, double mean);

/* The number of steps that bench_work does in this many nanoseconds on this machine. */
uint64_t bench_steps_in(int64_t duration);

/* Keeps the core's arithmetic units busy, so that a pool's overhead cannot hide beside it. */
void bench_work(uint64_t steps);

#ifdef __cplusplus
}
#endif

#endif
