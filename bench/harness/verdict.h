/* What the figures mean: filch's ratio to the best rival, its target, and break-even sizes. */
#ifndef BENCH_VERDICT_H
#define BENCH_VERDICT_H

#include "bench.h"

#include <jansson.h>

/* Ends the name of a contestant that ran on the library of --against. */
#define OTHER_BUILD_SUFFIX "/other"

/* Adds ratio and target to filch's rows in `group`, the rows of one case and metric. */
void verdict_give(const bench_workload *workload, json_t *group, bool with_ratio);

/* Leaves only measurements in the rows from `first` on. */
void verdict_drop_targets(json_t *rows, size_t first);

/* Appends rows of the metric "break-even", drawn from the workload's rows. */
void break_even_add(const bench_workload *workload, json_t *rows);

#endif
