/* Lock-freedom: a victim stops at each of its steps in turn, and the check's own thread must get
 * its work done before it thaws the victim. Waiting for the victim shows as a deadlock or a
 * livelock. */
#ifndef FILCH_TESTS_MODEL_FROZEN_H
#define FILCH_TESTS_MODEL_FROZEN_H

#include "ledger.h"

static void (*victims_work)(void *);

static inline void run_victim(void *arg)
{
    model_freezable(true);
    victims_work(arg);
    model_freezable(false);
}

static inline int start_victim(void (*work)(void *), void *arg)
{
    victims_work = work;
    model_explore();
    int victim = model_start(run_victim, arg);
    model_yield();
    return victim;
}

static inline void thaw_and_join(int victim)
{
    model_thaw();
    model_join(victim);
}

#endif
