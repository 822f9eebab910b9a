/* One job, done by any of the parallel algorithms: for what must hold of them all. */
#ifndef TESTS_PARALLEL_EVERY_ALGORITHM_H
#define TESTS_PARALLEL_EVERY_ALGORITHM_H

#include "parallel/common.h"

/* In three runs, by what stops them: nothing; a group, or the calling task if the job is
 * `cancellable`; a group or the calling task, always. */
typedef enum {
    BY_JOINS,
    BY_TYPED_FORKS,
    BY_INDEXED_LOOP,

    BY_LOOP,
    BY_TILES,
    BY_SORT,
    BY_STABLE_SORT,
    BY_REDUCE,
    BY_SCAN,

    BY_GRAPH,
    BY_PIPELINE,
    ALGORITHMS
} algorithm;

enum { STOPPABLE_ALGORITHMS = ALGORITHMS - BY_LOOP };

typedef struct {
    algorithm by;
    filch_pool *pool;
    int count; /* of steps */
    filch_fn step;
    void *arg;
    filch_group *group;
    bool cancellable;
    atomic_int begun; /* steps, so far */
} job;

/* Calls `step(arg)` `count` times, in parallel, and gives the algorithm's status. If that is 0, it
 * requires every step to have been taken and the algorithm's own result to be right. */
int job_run(job *work);

/* A task that requires its job to succeed. */
void job_complete(void *work);

#endif
