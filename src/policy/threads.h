/* Policy: the pace of the manager's housekeeping, and of the few things that have to be polled. */
#ifndef FILCH_POLICY_THREADS_H
#define FILCH_POLICY_THREADS_H

#include "platform/platform.h"

enum {
    /* Twice a main thread's, or as much where there are only 3 GB of addresses. */
    DEFAULT_STACK_SIZE = sizeof(void *) == 4 ? 8 << 20 : 16 << 20,
    /* When the system refuses a thread. */
    FIRST_SPAWN_RETRY = 500 * MICROSECOND,
    SPAWN_RETRY_DOUBLINGS = 7,
    REFUSALS_BEFORE_MANAGER_RUNS = 5,
    /* How long a start hook may keep work waiting before another thread is started. */
    HOOK_PATIENCE = 10 * MILLISECOND,
    HOOK_PATIENCE_DOUBLINGS = 7,
    SWEEPER_RETRY = 100 * MILLISECOND,
    /* Memory goes back after a few of these. Row: backlog. */
    SWEEP_INTERVAL = 5 * MILLISECOND,
    /* How long a pool that is stopping waits for a grace period that the host may be holding up. */
    SWEEPER_PATIENCE = 200 * MILLISECOND,
    /* Row: timers. Sorting more arrivals at once would make the next timer late. */
    TIMER_BATCH = 4096,
    TIMER_PURGE_INTERVAL = 10 * MILLISECOND,
    CPU_CHECK_INTERVAL = 100 * MILLISECOND,
    /* For what sends no signal: a submission that a shutdown waits for, a fork stack that cannot be
     * forced for lack of a barrier, and the duties of a manager that is running a task. */
    POLL_INTERVAL = 1 * MILLISECOND
};

/* For a retired thread whose destructors are still running: ever more seldom. */
static inline int64_t next_join_attempt(int64_t retired_at, int64_t now)
{
    return now + POLL_INTERVAL + (now > retired_at ? now - retired_at : 0);
}

/* Where address space is capped, a pool's stand-ins must leave the program most of it. */
static inline size_t default_stack_size(size_t address_space)
{
    enum { USUAL_THREAD_STACK = 8 << 20, STACKS = 256 };
    return address_space / STACKS < DEFAULT_STACK_SIZE ? USUAL_THREAD_STACK : DEFAULT_STACK_SIZE;
}

static inline int64_t spawn_retry_delay(unsigned earlier_refusals)
{
    return (int64_t)FIRST_SPAWN_RETRY
           << (earlier_refusals < SPAWN_RETRY_DOUBLINGS ? earlier_refusals : SPAWN_RETRY_DOUBLINGS);
}

/* It doubles with each thread that was started in vain, so that slow hooks do not flood the pool.
 */
static inline int64_t newcomer_patience(unsigned newcomers, unsigned vacancies)
{
    unsigned in_vain = vacancies && newcomers > vacancies ? newcomers - vacancies : 0;
    return (int64_t)HOOK_PATIENCE << (in_vain < HOOK_PATIENCE_DOUBLINGS ? in_vain
                                                                        : HOOK_PATIENCE_DOUBLINGS);
}

#endif
