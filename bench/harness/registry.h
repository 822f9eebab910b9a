/* The workloads linked into this program, ordered by family and name. */
#ifndef BENCH_REGISTRY_H
#define BENCH_REGISTRY_H

#include "bench.h"

/* Loops over one of a workload's lists, which ends when full or at a zeroed `field`. */
#define FOR_EACH(type, item, list, field)                                                          \
    for (const type *item = (list); /* NOLINT(bugprone-macro-parentheses): a declaration */        \
         (item) < (list) + sizeof(list) / sizeof *(list) && (item)->field; (item)++)

/* Ends with NULL. */
const bench_workload *const *registry_workloads(void);

bool entry_is_filch(const bench_entry *entry);

void registry_print(void);

#endif
