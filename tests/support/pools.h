/* Pools and tasks that many tests need. Any error fails the test. */
#ifndef TESTS_POOLS_H
#define TESTS_POOLS_H

#include "support/records.h"
#include "support/waiting.h"

#include <filch.h>

/* POOL(.max_workers = 1, .queue_limit = 4) */
#define POOL(...) make_pool(&(filch_config){__VA_ARGS__})
filch_pool *make_pool(const filch_config *config);

/* Exactly this many workers, and no stand-ins. */
filch_pool *fixed_pool(unsigned workers);

/* Waits until the pool has nothing to do. */
void settle(filch_pool *pool);

filch_stats stats_of(filch_pool *pool);

/* Returns when `workers` tasks of the pool are blocked at the gate. */
void occupy(filch_pool *pool, gate *closed, int workers);

void submit_many(filch_pool *pool, filch_fn fn, void *arg, int count);

/* Runs `fn(arg)` on a worker, and then settles the pool. */
void run_on_worker(filch_pool *pool, filch_fn fn, void *arg);

/* Submits a task that counts itself in a tally, with further options, and gives the result. */
#define SUBMIT_TALLIED(pool, counts, ...)                                                          \
    filch_submit_with(pool, tally_run, counts,                                                     \
                      &(filch_task_options){.done = tally_done, __VA_ARGS__})

/* Computed by a tree of filch_join calls. */
long fib_by_joins(filch_pool *pool, int n);

/* gate_pass() in a blocking region. */
void gate_pass_declared(void *closed);

void do_nothing(void *unused);

/* Adds one to an atomic_int, and orders nothing: so it hides no race. */
void increment(void *counter);

void *identity(void *arg);

#define AS_POINTER(number) ((void *)(intptr_t)(number))
#define AS_INT(pointer) ((int)(intptr_t)(pointer))

#endif
