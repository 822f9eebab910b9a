/* The owner's side of a loop. */
#ifndef FILCH_SCHEDULER_LOOP_OWNER_H
#define FILCH_SCHEDULER_LOOP_OWNER_H

#include "scheduler/loop.h"

/* For a loop that is one piece of another. Nothing is remembered of it, and it is one share. */
enum { NO_KEY = 0 };

/* As loop_run, for at most MOST_UNITS indices if there is a worker. False if this thread saw the
 * loop stop. */
bool loop_run_units(struct worker *worker, const struct loop *loop, uintptr_t key);

#endif
