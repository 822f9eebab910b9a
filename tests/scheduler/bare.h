/* A scheduler with no pool around it, and workers with no threads. */
#ifndef TESTS_SCHEDULER_BARE_H
#define TESTS_SCHEDULER_BARE_H

#include "scheduler/notify.h"
#include "support/test.h"

static inline void bare_init(struct scheduler *scheduler, unsigned cpus)
{
    REQUIRE_OK(scheduler_init(scheduler, &(struct scheduler_options){
                                             .worker_size = sizeof(struct worker),
                                             .inherits_signal_mask = true,
                                         }));
    scheduler->cpus = cpus;
}

static inline struct worker *bare_worker(struct scheduler *scheduler)
{
    struct worker *worker = worker_create(scheduler, producer_create(scheduler), false);
    REQUIRE(worker);
    return worker;
}

#endif
