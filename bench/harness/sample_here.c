/* The sample's own process: the calls that workloads make, and the report to the parent. */
#include "harness/sample.h"

#include "harness/complain.h"
#include "harness/registry.h"
#include "support/system.h"

#include <err.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Long enough to drown a timer tick or a late wake-up. */
#define TIMED_NS (50 * BENCH_MS)

static bool warmed_up;

size_t bench_scaled(const bench_sample *sample, size_t usual)
{
    return (size_t)fmax(1, round((double)usual * sample->scale));
}

/* Until bench_stop, the two fields hold the clocks' readings at the start. */
void bench_start(bench_sample *sample)
{
    sample->cpu_ns = bench_cpu_now();
    sample->wall_ns = bench_now();
}

double bench_stop(bench_sample *sample)
{
    sample->wall_ns = bench_now() - sample->wall_ns;
    sample->cpu_ns = bench_cpu_now() - sample->cpu_ns;
    return (double)sample->wall_ns;
}

/* The first repeat is a warm-up, unless it alone fills the time: then starting up hardly shows. */
bool bench_repeat_look(bench_sample *sample)
{
    if (sample->repeats > 0 &&
        (double)(bench_now() - sample->wall_ns) >= TIMED_NS * fmin(sample->scale, 1)) {
        bench_stop(sample);
        return false;
    }
    if (!warmed_up) {
        warmed_up = sample->repeats > 0;
        sample->repeats = 0;
        bench_start(sample);
    }
    sample->repeats++;
    sample->next_look = sample->repeats + sample->repeats / 4;
    return true;
}

double bench_ns_per(const bench_sample *sample, double items)
{
    return (double)sample->wall_ns / ((double)sample->repeats * items);
}

double bench_cpu_percent(const bench_sample *sample)
{
    return 100 * (double)sample->cpu_ns / (double)sample->wall_ns;
}

/* These leave by _exit, as exit handlers may wait for threads that are still at work. */
void bench_wrong(const char *what, uint64_t actual, uint64_t expected)
{
    warnx("wrong answer: %s is %" PRIu64 ", not %" PRIu64, what, actual, expected);
    _exit(EXIT_WRONG);
}

void bench_fail(const char *what, int error)
{
    warnx("%s: %s", what, strerror(abs(error)));
    _exit(EXIT_FAULT);
}

void *bench_need(const char *what, void *pointer)
{
    if (pointer)
        return pointer;
    warnx("cannot get %s", what);
    _exit(EXIT_FAULT);
}

void *bench_alloc(size_t count, size_t size)
{
    return bench_need("memory", calloc(count, size));
}

static const bench_entry *find_entry(const bench_workload *workload, const char *contestant)
{
    FOR_EACH (bench_entry, entry, workload->entries, name)
        if (strcmp(entry->name, contestant) == 0 && entry->run)
            return entry;
    refuse("--once: %s has no contestant '%s' in this build", workload->name, contestant);
}

void sample_here(const bench_case *which, const char *contestant, unsigned timeout_s)
{
    const bench_entry *entry = find_entry(which->workload, contestant);
    bench_sample sample = {
        .contestant = contestant,
        .library = bench_library_of(contestant),
        .job = entry->job,
        .variant = which->variant,
        .threads = which->threads,
        .producers = which->producers,
        .task_ns = which->task_ns,
        .scale = which->scale,
    };
    alarm(timeout_s);
    double resident_before = bench_resident_bytes();
    entry->run(&sample);
    double peak = fmax(0, bench_peak_resident_bytes() - resident_before);

    json_t *report =
        json_pack("{s:f, s:f, s:f}", "wall_s", (double)sample.wall_ns / BENCH_SECOND, "cpu_s",
                  (double)sample.cpu_ns / BENCH_SECOND, "peak_mib", peak / BENCH_MIB);
    FOR_EACH (bench_metric, metric, which->workload->metrics, name)
        json_object_set_new(report, metric->name,
                            json_real(sample.values[metric - which->workload->metrics]));
    json_dumpf(report, stdout, 0);
    putchar('\n');
    json_decref(report);
}
