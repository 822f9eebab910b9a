/* A round: one random program, on pools of its own, from their creation to the audit.
 *
 * Client threads perform *acts* (acts.h), whose tasks perform more. What an act does follows from
 * the seed; when it happens does not. No program can deadlock by its own fault: it waits only for
 * what it made, and in its own pool or a later one.
 */
#ifndef TORTURE_ROUND_H
#define TORTURE_ROUND_H

#include <stdio.h>

#include "dice.h"
#include "faults.h"
#include "report.h"
#include "tally.h"

enum { MOST_CLIENTS = 4, MOST_WORKERS = 256, MOST_FLOOD_BITS = 19 };

enum ending {
    ENDS_QUIETLY,  /* when the clients have finished */
    ENDS_DRAINING, /* while they are at work */
    ENDS_DISCARDING
};

struct plan {
    uint64_t seed;
    unsigned pools, clients;
    filch_config configs[MOST_POOLS];
    int fuel;            /* about the number of tasks, floods and forks aside, for each client */
    unsigned flood_bits; /* a flood has up to 2^this tasks */
    bool tours;          /* each client performs every act, instead of random ones */
    bool delays;
    bool probes; /* of the first pool, at the end (probes.h) */
    enum ending ending;
    struct fault_plan faults[FAULTS];
    bool runs_short; /* calls may fail for lack of memory or threads */
};

struct round {
    struct plan plan;
    unsigned pool_count; /* those that could be made */
    filch_pool *pools[MOST_POOLS];
    tally has_ended[MOST_POOLS]; /* its shutdown has returned */
    tally workers_in_hooks;
};

/* Written only between rounds, but for its tallies. */
extern struct round this_round;

struct totals {
    uint64_t rounds, tasks, cancelled, forks, steals, threads;
};

struct plan plan_from_seed(uint64_t seed, unsigned most_workers);
void plan_print(const struct plan *plan, FILE *out);
/* Returns only if every check has held. */
void round_play(const struct plan *plan, struct totals *totals);

#endif
