/* Waiting for work that other threads have taken; see scheduler/join.c. */
#ifndef FILCH_SCHEDULER_JOIN_H
#define FILCH_SCHEDULER_JOIN_H

#include "scheduler/worker.h"

/* For the owner of a loop. It waits for a helper's `visit` as for a stolen fork, but no longer than
 * until `is_over(context)`, for which `key` is woken. `visit` may be NULL. */
void join_helper(struct worker *worker, filch_impl_slot *visit, const void *key,
                 bool (*is_over)(void *context), void *context);

#endif
