/* A race: every contestant on one case, taking turns so that drift in the machine hits all alike.
 */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include "harness/plan.h"

#include <jansson.h>

/* Appends the case's rows. Returns false if any answer was wrong, or if filch hung or failed. */
bool race(const options *chosen, const bench_case *which, json_t *rows);

#endif
