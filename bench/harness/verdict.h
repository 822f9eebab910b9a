/* What the figures mean: filch's ratio to the best rival, its target, and break-even sizes. */
#ifndef BENCH_VERDICT_H
#define BENCH_VERDICT_H

#include "bench.h"

#include <jansson.h>

/* Adds ratio and target to filch's rows in `group`, the rows of one case and metric. */
void verdict_give(const bench_workload *workload, json_t *group, bool with_ratio);

/* Appends rows of the metric "break-even", drawn from the workload's rows. */
void break_even_add(const bench_workload *workload, json_t *rows);

#endif
