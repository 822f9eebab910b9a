/* Taking one sample: in this process, or in a new one so that no contestant's threads, memory or
 * crash can touch another's.
 */
#ifndef BENCH_SAMPLE_H
#define BENCH_SAMPLE_H

#include "harness/plan.h"

typedef enum { SAMPLE_OK, SAMPLE_MISSING, SAMPLE_WRONG, SAMPLE_HUNG, SAMPLE_FAILED } sample_status;

/* Which libfilch a sample runs on. */
typedef enum { BUILD_SHARED, BUILD_STATIC, BUILD_OTHER, BUILD_COUNT } filch_build;

typedef struct {
    double values[BENCH_MAX_METRICS];
    double wall_s, cpu_s; /* of the timed region */
    double peak_mib;      /* growth of the process's resident memory */
} measurement;

/* --once: runs the entry and prints its measurement as JSON. */
void sample_here(const bench_case *which, const char *contestant, unsigned timeout_s);

/* Starts this program, or its statically linked twin, with --once. */
sample_status sample_apart(const options *chosen, const bench_case *which, const char *contestant,
                           filch_build build, measurement *taken);

/* The version of the library given to --against. Refuses a file that is no libfilch. */
const char *sample_other_version(const char *library);

#endif
