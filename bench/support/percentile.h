#ifndef BENCH_PERCENTILE_H
#define BENCH_PERCENTILE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sorts the values, of which there is at least one, and interpolates between the nearest two. */
double bench_percentile(double *values, size_t count, double percent);

#ifdef __cplusplus
}
#endif

#endif
