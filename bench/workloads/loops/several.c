/* Several loops under way at once: inside an outer loop, or on threads of the program's own.
 *
 * There are three, so that no fixed division between two threads is even. pthreadpool cannot nest.
 */
#include "loops.h"

#include "support/threads.h"

#include <stdlib.h>

enum { ARRAYS = 3, NESTED_PASSES = 4, USUAL_CELLS_PER_CALLER = 30000000 };

#define SIZES "4096", "65536"

static counted_array arrays[ARRAYS];
static bench_fn schedule;
static size_t passes;

static team open_arrays(const bench_sample *sample)
{
    team members = team_open(sample);
    schedule = sample->job;
    size_t cells = strtoul((const char *[]){SIZES}[sample->variant], nullptr, 10);
    for (int i = 0; i < ARRAYS; i++)
        counted_open(&arrays[i], members, cells);
    return members;
}

static void close_arrays(const bench_sample *sample, team members)
{
    team_close(sample, members);
    for (int i = 0; i < ARRAYS; i++) {
        bench_expect("the passes over an array", arrays[i].passes, arrays[0].passes);
        counted_close(&arrays[i]);
    }
}

static void pass_over(void *array)
{
    for (size_t i = 0; i < passes; i++)
        counted_pass(array, schedule);
}

static void outer_body(void *unused, size_t lo, size_t hi)
{
    (void)unused;
    for (size_t i = lo; i < hi; i++)
        pass_over(&arrays[i]);
}

static void run_nested(bench_sample *sample)
{
    loop_job outer = {open_arrays(sample), ARRAYS, outer_body};
    passes = NESTED_PASSES;
    sample->values[0] = team_time(sample, schedule, &outer) / (ARRAYS * NESTED_PASSES);
    close_arrays(sample, outer.members);
}

/* oneTBB is fastest outside any arena here: each caller gets its own, and they share the workers.
 */
static void caller(size_t index)
{
    pass_over(&arrays[index]);
}

static void run_callers(bench_sample *sample)
{
    team members = open_arrays(sample);
    passes = bench_scaled(sample, USUAL_CELLS_PER_CALLER / arrays[0].loop.count);
    bench_start(sample);
    bench_on_threads(ARRAYS, caller);
    sample->values[0] = bench_stop(sample) / (double)(ARRAYS * passes);
    close_arrays(sample, members);
}

/* clang-format off */
BENCH_WORKLOAD(nested,
    .name = "loop-nested",
    .family = "loops",
    .summary = "a loop of three indices, each running four loops of this size",
    .variants = {SIZES},
    .threads = {2},
    .metrics = {{"time", "ns/loop"}},
    .targets = {{BENCH_RATIO, 1.2, "tbb"}},
    .entries = {
        {"filch", run_nested, loop_filch},
        {"openmp-dynamic", BENCH_IF_OPENMP(run_nested), BENCH_IF_OPENMP(loop_openmp_dynamic)},
        {"tbb", BENCH_IF_TBB(run_nested), BENCH_IF_TBB(loop_tbb)},
        {"tbb-static", BENCH_IF_TBB(run_nested), BENCH_IF_TBB(loop_tbb_static)},
        {"serial", run_nested, loop_serial, .reference = true},
    })

BENCH_WORKLOAD(callers,
    .name = "loop-callers",
    .family = "loops",
    .summary = "three threads of the program's own each run loops of this size",
    .variants = {SIZES},
    .threads = {2},
    .metrics = {{"time", "ns/loop"}},
    .targets = {{BENCH_RATIO, 1.2, "tbb"}},
    .entries = {EVEN_LOOP_ENTRIES(run_callers)})
/* clang-format on */
