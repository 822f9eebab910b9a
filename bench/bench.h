/* All that a workload file needs: how it describes itself, and how it takes one sample.
 *
 * A workload has cases (variant x threads x producers x task size x scale) and entries (one per
 * contestant). A sample is one entry on one case, run in a process of its own.
 */
#ifndef BENCH_H
#define BENCH_H

#include "bench_rivals.h"
#include "contestants/library.h"

#include <errno.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { BENCH_MAX_METRICS = 4, BENCH_MAX_TARGETS = 12, BENCH_MAX_ENTRIES = 16, BENCH_MAX_AXIS = 32 };

#define BENCH_US INT64_C(1000)
#define BENCH_MS INT64_C(1000000)
#define BENCH_SECOND INT64_C(1000000000)

/* In a workload's list of thread counts: as many as the process may use. */
#define BENCH_ALL_CPUS (-1)

typedef struct {
    /* What to run. */
    const char *contestant;
    const bench_library *library; /* named by the contestant: "tbb" or "tbb-..."; else NULL */
    bench_fn job;                 /* the entry's */
    unsigned variant;             /* index into the workload's variants */
    unsigned threads;
    unsigned producers;
    int64_t task_ns;
    double scale;

    /* The workload stores one value per metric. */
    double values[BENCH_MAX_METRICS];

    /* The timed region, kept by bench_start, bench_stop and bench_repeat. */
    int64_t wall_ns;
    int64_t cpu_ns;
    uint64_t repeats;
    uint64_t next_look; /* the repeat at which the clock is read again */
} bench_sample;

typedef struct {
    const char *name; /* "filch" and "filch-..." are judged; the others are rivals */
    void (*run)(bench_sample *sample); /* NULL: the rival was missing at build time */
    bench_fn job;                      /* lets entries share a `run` and differ in the work */
    const char *note;                  /* shown in the row */
    bool reference;                    /* does different work, so is never the best rival */
} bench_entry;

typedef struct {
    const char *name;
    const char *unit; /* "ns/..." is a cost per item, expected to be the same at any scale */
    bool higher_is_better;
    bool ideally_zero; /* so a ratio would be noise over noise, and none is given */
} bench_metric;

typedef enum {
    BENCH_NO_TARGET,
    BENCH_RATIO, /* at least `value` times as good as `versus` */
    BENCH_LIMIT  /* no worse than `value`, in the metric's unit */
} bench_target_kind;

/* The first target that matches a row is that row's. */
typedef struct {
    bench_target_kind kind;
    double value;
    const char *versus;  /* default: the best rival */
    const char *subject; /* default: every filch entry */
    const char *metric;  /* default: all */
    const char *variant; /* default: all */
    unsigned threads;    /* default: all */
    unsigned producers;  /* default: all */
} bench_target;

/* Every list ends at its first zeroed element. */
typedef struct {
    const char *name;
    const char *family;
    const char *summary;
    bool quick;        /* part of --quick */
    unsigned max_runs; /* for slow workloads that hardly vary */
    double break_even; /* also report the task size at which the first metric reaches this */
    const char *variants[BENCH_MAX_AXIS];
    int64_t threads[BENCH_MAX_AXIS];   /* default: 1, 2, 4, ... up to all CPUs */
    int64_t producers[BENCH_MAX_AXIS]; /* default: the workload has none */
    int64_t task_ns[BENCH_MAX_AXIS];   /* default: the workload has no task size */
    bench_metric metrics[BENCH_MAX_METRICS];
    bench_target targets[BENCH_MAX_TARGETS];
    bench_entry entries[BENCH_MAX_ENTRIES];
} bench_workload;

void bench_register(const bench_workload *workload);

/* Defines a workload and adds it to the program; `id` is any identifier new to the file. */
#define BENCH_WORKLOAD(id, ...)                                                                    \
    static const bench_workload id##_workload = {__VA_ARGS__};                                     \
    __attribute__((constructor)) static void id##_register(void)                                   \
    {                                                                                              \
        bench_register(&id##_workload);                                                            \
    }

/* Entries for a function written on sample->library->pool, or on sample->library->forks. */
/* clang-format off */
#define BENCH_POOL_RIVALS(run)                                                                     \
    {"mutex", run}, {"glib", BENCH_IF_GLIB(run)}, {"libuv", BENCH_IF_LIBUV(run)},                  \
    {"tbb", BENCH_IF_TBB(run)}, {"rayon", BENCH_IF_RAYON(run)}
#define BENCH_FORK_RIVALS(run, job, rayon_job)                                                     \
    {"mutex", run, job}, {"openmp", BENCH_IF_OPENMP(run), job}, {"tbb", BENCH_IF_TBB(run), job},   \
    {"rayon", BENCH_IF_RAYON(run), BENCH_IF_RAYON(rayon_job)}
/* clang-format on */

/* `usual` times the scale, and at least 1. */
size_t bench_scaled(const bench_sample *sample, size_t usual);

/* Bracket the timed region; bench_stop returns its length in nanoseconds. */
void bench_start(bench_sample *sample);
double bench_stop(bench_sample *sample);

bool bench_repeat_look(bench_sample *sample);

/* `while (bench_repeat(sample)) { ... }` warms up, then times the body for long enough. */
static inline bool bench_repeat(bench_sample *sample)
{
    if (sample->repeats < sample->next_look) {
        sample->repeats++;
        return true;
    }
    return bench_repeat_look(sample);
}

/* After that loop: nanoseconds per item, if one repeat handles `items`. */
double bench_ns_per(const bench_sample *sample, double items);

/* After the timed region: its CPU time over its length, where 200 is two busy CPUs. */
double bench_cpu_percent(const bench_sample *sample);

[[noreturn]] __attribute__((cold)) void bench_wrong(const char *what, uint64_t actual,
                                                    uint64_t expected);
[[noreturn]] __attribute__((cold)) void bench_fail(const char *what, int error);

/* Ends the sample as a wrong answer unless the two are equal. */
static inline void bench_expect(const char *what, uint64_t actual, uint64_t expected)
{
    if (actual != expected)
        bench_wrong(what, actual, expected);
}

/* Ends the sample as failed if a call returned an errno value, of either sign. */
static inline void bench_check(const char *what, int error)
{
    if (error != 0)
        bench_fail(what, error);
}
#define BENCH_CHECK(call) bench_check(#call, call)

/* Returns the descriptor, or ends the sample as failed if it is negative. */
static inline int bench_need_descriptor(const char *what, int descriptor)
{
    if (descriptor < 0)
        bench_fail(what, errno);
    return descriptor;
}

/* Returns the pointer, or ends the sample as failed if it is NULL. */
__attribute__((returns_nonnull)) void *bench_need(const char *what, void *pointer);

/* Zeroed memory, or the sample fails. */
__attribute__((returns_nonnull)) void *bench_alloc(size_t count, size_t size);

#ifdef __cplusplus
}
#endif

#endif
