/* The one way to wait: look for a moment, then give up every run slot and sleep. */
#ifndef FILCH_SCHEDULER_WAIT_H
#define FILCH_SCHEDULER_WAIT_H

#include "scheduler/worker.h"

/* Waits until `is_ready(context)`, which the caller has just found false. Whoever makes it true
 * signals `key` (sleep/lot.h). False if the timeout came first. */
bool wait_until(const struct scheduler *scheduler, struct cause cause, const void *key,
                bool (*is_ready)(void *), void *context, int64_t timeout);

/* lot_sleep, for a thread that may have chores. */
bool wait_sleep(const void *key, uint32_t ticket, int64_t deadline);

/* Gives up the thread's slot in every pool that it is in, and takes them back. Calls nest. */
void wait_yield_slots(const struct thread *thread, struct cause cause);
void wait_resume_slots(const struct thread *thread);

#endif
