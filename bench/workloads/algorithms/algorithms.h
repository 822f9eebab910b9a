/* The jobs of the parallel algorithms' rows. Everyone calls the same compiled C for the work
 * itself, so only the scheduling differs. rayon/src/algorithms.rs repeats the layouts that it uses.
 */
#ifndef BENCH_ALGORITHMS_H
#define BENCH_ALGORITHMS_H

#include "bench.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The contestant's threads. Every job starts with this. */
typedef struct {
    void *pool;
    size_t threads;
    const bench_fork_ops *entrance; /* for a library whose jobs must run inside its pool */
} team;

bool team_plays(const bench_sample *sample, const char *library);
team team_open(const bench_sample *sample);
void team_close(const bench_sample *sample, team members);

/* Calls `fn(job)` from outside the pool. */
static inline void team_run(bench_fn fn, void *job)
{
    const team *members = (const team *)job;
    if (members->entrance)
        members->entrance->run(members->pool, fn, job);
    else
        fn(job);
}

/* Repeats `fn(job)` until every thread has had time to start, then times it: ns per repeat. */
double team_time(bench_sample *sample, bench_fn fn, void *job);

/* How finely the schedules that need a chunk size cut a range. */
enum { CHUNKS_PER_THREAD = 64 };

/* The variants of the rows that come in every size. */
#define RANGE_SIZES "64", "512", "4096", "32768", "262144", "2097152", "16777216"
size_t range_size(const bench_sample *sample);

typedef struct {
    team members;
    size_t count;
    void (*body)(void *ctx, size_t lo, size_t hi);
    void *ctx;
} loop_job;

/* Sums doubles; a scan also writes the running sums. */
typedef struct {
    team members;
    size_t count;
    const double *in;
    double *out;
    double total;
} sum_job;

double sum_range(const sum_job *job, size_t lo, size_t hi);
double scan_range(const sum_job *job, size_t lo, size_t hi, double prefix);

typedef struct {
    team members;
    size_t count;
    uint64_t *keys;
} sort_job;

typedef struct graph_cell {
    const struct graph_cell *inputs[2]; /* NULL where it has fewer */
    uint64_t value;
} graph_cell;

typedef struct {
    team members;
    size_t count;
    graph_cell *cells;
    void *graph;
} graph_job;

int cell_evaluate(void *arg);

typedef struct {
    team members;
    uint64_t count, steps;
    size_t limit;
    __attribute__((aligned(64))) uint64_t made;
    __attribute__((aligned(64))) uint64_t digest;
} pipeline_job;

/* The three stages, on a pipeline_job. The first returns nonzero at the end. */
int item_make(void *arg, void **item);
int item_transform(void *arg, void **item);
int item_consume(void *arg, void **item);

void loop_filch(void *loop);
void loop_serial(void *loop);

void loop_openmp_static(void *loop);
void loop_openmp_dynamic(void *loop);
void loop_openmp_guided(void *loop);
void reduce_openmp(void *sum);
void scan_openmp(void *sum);

void *pthreadpool_open(size_t threads);
void pthreadpool_close(void *pool);
void loop_pthreadpool(void *loop);
void loop_pthreadpool_fine(void *loop);
void reduce_pthreadpool(void *sum);
void scan_pthreadpool(void *sum);

void loop_tbb(void *loop);
void loop_tbb_static(void *loop);
void loop_tbb_affinity(void *loop);
void reduce_tbb(void *sum);
void reduce_tbb_static(void *sum);
void scan_tbb(void *sum);
void sort_tbb(void *sort);
void pipeline_tbb(void *pipeline);
/* The first call builds the graph, and each runs it. */
void graph_tbb(void *graph);
void graph_tbb_lightweight(void *graph);
void enqueue_tbb(bench_fn fn, void *arg);

void loop_rayon(void *loop);
void reduce_rayon(void *sum);
void sort_rayon(void *sort);
void stable_sort_rayon(void *sort);

#ifdef __cplusplus
}
#endif

#endif
