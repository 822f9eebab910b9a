/* Workloads with known figures and known faults, for testing the harness itself. */
#include "bench.h"

#include <filch.h>

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Each contestant's figure is the length of its name, times the scale. */
static void by_name(bench_sample *sample)
{
    fprintf(stderr, "ran %s\n", sample->contestant);
    sample->values[0] = (double)strlen(sample->contestant) * sample->scale;
    sample->values[1] = sample->values[0];
}

/* clang-format off */
BENCH_WORKLOAD(known,
    .name = "known", .family = "sound", .summary = "fixed figures",
    .variants = {"plain", "fancy"},
    .threads = {1},
    .producers = {1},
    .metrics = {{"time", "ns/item"}, {"use", "%", .higher_is_better = true}},
    .targets = {{BENCH_RATIO, 2, .metric = "time", .variant = "plain"},
                {BENCH_RATIO, 3, "slowest-of-all", .metric = "time"},
                {BENCH_LIMIT, 5, .metric = "use"}},
    .entries = {
        {"filch", by_name},
        {"twice-slow", by_name, .note = "=1+1, \"quoted\""},
        {"slowest-of-all", by_name},
        {"ref", by_name, .reference = true},
        {"tbb", nullptr},
    })
/* clang-format on */

/* Efficiency rises by 20 points per tenfold size, from a start that depends on the contestant. */
static void efficiency(bench_sample *sample)
{
    sample->values[0] = 110 - 10 * (double)strlen(sample->contestant);
    for (int64_t size = sample->task_ns; size > 1; size /= 10)
        sample->values[0] += 20;
}

/* clang-format off */
BENCH_WORKLOAD(curve,
    .name = "curve", .family = "sound", .summary = "a fixed sweep",
    .break_even = 90,
    .threads = {1},
    .task_ns = {1, 10, 100, 1000},
    .metrics = {{"efficiency", "%", .higher_is_better = true}},
    .targets = {{BENCH_RATIO, 4, .metric = "break-even"}},
    .entries = {{"filch", efficiency}, {"slowish", efficiency}, {"hopeless-one", efficiency}})
/* clang-format on */

static void by_library(bench_sample *sample)
{
    sample->values[0] = strstr(filch_version(), "other") ? 2 : 1;
}

/* clang-format off */
BENCH_WORKLOAD(library,
    .name = "library", .family = "linking", .summary = "which libfilch answers",
    .threads = {1},
    .metrics = {{"time", "ns/item"}},
    .entries = {{"filch", by_library}})
/* clang-format on */

static void lie(bench_sample *sample)
{
    bench_expect("two and two", 5, 4);
    by_name(sample);
}

static void crash(bench_sample *sample)
{
    raise(SIGKILL);
    by_name(sample);
}

static void hang(bench_sample *sample)
{
    pause();
    by_name(sample);
}

/* clang-format off */
BENCH_WORKLOAD(rivals,
    .name = "bad-rivals", .family = "faulty", .summary = "rivals that misbehave",
    .threads = {1},
    .metrics = {{"time", "ns/item"}},
    .entries = {{"filch", by_name}, {"liar", lie}, {"crasher", crash}, {"hanger", hang}})

BENCH_WORKLOAD(filch,
    .name = "bad-filch", .family = "faulty", .summary = "filch crashes",
    .threads = {1},
    .metrics = {{"time", "ns/item"}},
    .entries = {{"filch", crash}, {"mutex", by_name}})
/* clang-format on */
