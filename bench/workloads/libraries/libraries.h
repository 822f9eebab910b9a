/* Libraries that can take their threads from filch, through the adapters in examples/libraries. */
#ifndef BENCH_LIBRARIES_H
#define BENCH_LIBRARIES_H

#include "../examples/libraries/adapters.h"
#include "bench.h"

/* A variant is a size, with "nested-" in front if a parallel loop makes this many calls at once. */
enum { NESTED_CALLS = 4 };

size_t library_size(const bench_sample *sample, const char *variant);
size_t library_calls(const char *variant);

/* Microseconds per `call`, which gets a number below `calls`. The outer loop is always filch's, on
 * the default pool. */
double library_time(bench_sample *sample, size_t calls, void (*call)(size_t index));

#endif
