/* Turns the options into the workloads, cases and entries to run. */
#ifndef BENCH_PLAN_H
#define BENCH_PLAN_H

#include "harness/options.h"

typedef struct {
    const bench_workload *workload;
    unsigned variant;
    unsigned threads;
    unsigned producers; /* 0 if the workload has none */
    int64_t task_ns;    /* likewise */
    double scale;
} bench_case;

typedef struct {
    bench_case *cases; /* those of one workload stand together; the caller frees */
    size_t count;
} plan;

/* Refuses names that match nothing, and a plan with no cases. */
plan plan_make(const options *chosen);

bool plan_includes(const options *chosen, const bench_entry *entry);

/* NULL if the workload has no variants. */
const char *case_variant(const bench_case *which);

#endif
