/* Runs a fork-join job on the contestant's pool. */
#ifndef BENCH_FORKING_H
#define BENCH_FORKING_H

#include "bench.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The contestant's `join` and `each`, for jobs written once for all. */
extern const bench_fork_ops *bench_forks;

typedef struct {
    void *arg;                /* for the entry's job */
    void (*check)(void *arg); /* called after every repeat */
    double items;             /* the result is nanoseconds per item */
} bench_fork_job;

double bench_time_forks(bench_sample *sample, bench_fork_job job);

/* Calls `leaf` for 0 to count - 1, by halving the range with one join per split. */
void bench_split(size_t count, void (*leaf)(size_t index));

#ifdef __cplusplus
}
#endif

#endif
