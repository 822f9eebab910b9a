/* What groups.c takes from groups_tbb.cpp. */
#ifndef BENCH_GROUPS_H
#define BENCH_GROUPS_H

#ifdef __cplusplus
extern "C" {
#endif

/* Jobs for a sized_job. The first runs the tasks 1 to `size` of support/tally.h in one group. */
void bench_tbb_fill_group(void *sized);
void bench_tbb_group_fib(void *sized);

#ifdef __cplusplus
}
#endif

#endif
