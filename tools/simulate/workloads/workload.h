/* Workloads: small programs on filch's public API, each of which checks its own answer.
 *
 * Most are made of numbered items of work. Each item adds its number's hash to the machine's tally,
 * so a run that skips or repeats one gets the wrong sum.
 */
#ifndef FILCH_SIMULATE_WORKLOAD_H
#define FILCH_SIMULATE_WORKLOAD_H

#include <filch.h>

#include "../complain.h"
#include "../hash.h"
#include "../machine.h"
#include "platform/platform.h"

struct workload {
    const char *name, *description;
    size_t items;
    /* Of an item, on average. With none, the serial time is that of a run on one CPU. */
    int64_t item_ns;
    bool items_are_per_cpu;
    bool cost_rises;     /* from nothing at the first item to twice `item_ns` at the last */
    bool has_yardsticks; /* the items are independent, so any pool can run them */
    bool starts_cold;    /* the one run includes starting the threads */
    unsigned runs;       /* that are timed, after one that is not; default 1 */
    int64_t gap_ns;      /* of serial work before each run, which is not timed */

    void (*prepare)(void); /* before each run; may be NULL */
    void (*run)(void);
    bool (*is_right)(void); /* may be NULL, if the tally says all */
};

/* The trial under way. */
extern struct trial {
    const struct workload *workload;
    size_t items;
    unsigned cpus;
    filch_pool *pool;
} trial;

/* Each list ends with an entry that has no name. */
extern const struct workload fork_workloads[], task_workloads[], loop_workloads[], flow_workloads[],
    sort_workloads[];

/* Does the items from `lo` up to `hi`. It is a filch_range_fn. */
void do_items(void *unused, size_t lo, size_t hi);
/* Does the item whose number is the argument. It is a filch_fn. */
void do_item(void *number);

/* The yardsticks, which do all of the trial's items without filch. */

void team_start(void);
void team_run(void);
void mutex_pool_start(void);
void mutex_pool_run(void);

#endif
