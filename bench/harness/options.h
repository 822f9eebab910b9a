/* The command line. Whatever is wrong with it is refused by name before anything runs. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "bench.h"

enum { MAX_NAMES = 256, MAX_RUNS = 1000 };

typedef struct {
    double at[BENCH_MAX_AXIS];
    size_t count;
} number_list;

/* Lower-case names or shell patterns. */
typedef struct {
    const char *at[MAX_NAMES];
    size_t count;
} name_list;

typedef enum { MODE_RACE, MODE_ONCE, MODE_LIST, MODE_SHOW, MODE_COMPARE } run_mode;
typedef enum { FORMAT_TABLE, FORMAT_BRIEF, FORMAT_CSV, FORMAT_JSON } output_format;

/* An empty list leaves the choice to each workload. */
typedef struct {
    run_mode mode;
    name_list workloads, rivals, variants;
    number_list threads, producers, task_ns, scales;
    unsigned runs;
    unsigned timeout_s;
    bool quick, smoke, with_static, with_targets, quiet;
    output_format format;
    const char *json_path, *csv_path;
    const char *against;    /* another build of libfilch */
    const char *contestant; /* MODE_ONCE */
    char **files;           /* MODE_SHOW and MODE_COMPARE; ends with NULL */
} options;

void options_parse(options *chosen, int argc, char **argv);

#endif
