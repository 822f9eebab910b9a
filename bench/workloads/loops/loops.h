/* Loops as programs run them: with serial work between, nested, and from several threads.
 *
 * An entry's job runs one loop_job. The program around the loops goes through team_run, so oneTBB
 * and rayon enter their pools once and not for each loop, as their manuals advise.
 */
#ifndef BENCH_LOOPS_H
#define BENCH_LOOPS_H

#include "workloads/algorithms/algorithms.h"

/* An array whose cells show how often a loop has passed over them. */
typedef struct {
    alignas(128) loop_job loop;
    uint64_t *cells;
    uint64_t passes;
} counted_array;

void counted_open(counted_array *array, team members, size_t count);

/* One loop over the array, of about a nanosecond a cell. */
void counted_pass(counted_array *array, bench_fn schedule);

/* Checks that each pass reached each cell once, and frees the cells. */
void counted_close(counted_array *array);

/* The schedules that win on even loops. */
/* clang-format off */
#define EVEN_LOOP_ENTRIES(run)                                                                     \
    {"filch", run, loop_filch},                                                                    \
    {"openmp-static", BENCH_IF_OPENMP(run), BENCH_IF_OPENMP(loop_openmp_static)},                  \
    {"pthreadpool", BENCH_IF_PTHREADPOOL(run), BENCH_IF_PTHREADPOOL(loop_pthreadpool)},            \
    {"tbb", BENCH_IF_TBB(run), BENCH_IF_TBB(loop_tbb)},                                            \
    {"tbb-static", BENCH_IF_TBB(run), BENCH_IF_TBB(loop_tbb_static)},                              \
    {"serial", run, loop_serial, .reference = true}
/* clang-format on */

#endif
