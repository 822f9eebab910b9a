/* Pools and tasks that many tests need. Any error fails the test. */
#ifndef TESTS_POOLS_H
#define TESTS_POOLS_H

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

void do_nothing(void *unused);

/* Adds one to an atomic_int, and orders nothing: so it hides no race. */
void increment(void *counter);

void *identity(void *arg);

#define AS_POINTER(number) ((void *)(intptr_t)(number))
#define AS_INT(pointer) ((int)(intptr_t)(pointer))

#endif
