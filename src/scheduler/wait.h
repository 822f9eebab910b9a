/* The one way to wait, for joins, groups, futures, room and pools alike.
 *
 * 1. The thread spins, testing its condition, for as long as that has been paying (policy/spin.h).
 * 2. It enters the wait queues of its keys, and tests the condition again. Whoever makes it true
 *    after that sees the thread there, and wakes it (sync/wait_queue.h).
 * 3. It gives up its permit in every pool that it is in, so that stand-ins can run, and sleeps.
 * 4. When it wakes it tests the condition, and goes back to step 2 if that is false.
 * 5. It takes its permits back (scheduler/permit.h).
 *
 * The test may claim a task for the waiter to run, so it is not called again once it has been true.
 */
#ifndef FILCH_SCHEDULER_WAIT_H
#define FILCH_SCHEDULER_WAIT_H

#include "scheduler/thread.h"

/* A spin, for searches and waits alike: `do look(); while (spin_again(&spin));` */
struct spin {
    struct scheduler *scheduler;
    int64_t now, end;
    int64_t yields_from; /* from then on it gives way if the pool's threads fill the CPUs */
    int64_t offers_at;   /* when it next gives way in any case */
};

static inline struct spin spin_between(struct scheduler *scheduler, int64_t now, int64_t end,
                                       int64_t yields_from)
{
    return (struct spin){scheduler, now, end, yields_from, now + FIRST_OFFER};
}

/* False once the time is up. */
bool spin_again(struct spin *spin);

/* Call as a search begins: how long it should spin. */
int64_t search_budget(struct worker *worker, int64_t now);

/* Burns time without touching shared memory, and returns the time. */
static inline int64_t pause_until(int64_t deadline)
{
    int64_t now;
    while ((now = clock_now()) < deadline)
        cpu_relax();
    return now;
}

struct wait {
    struct scheduler *scheduler;
    enum wait_kind kind; /* WAIT_NONE keeps the thread's permits, and tells nobody */
    const void *object;
    /* Whoever makes `is_over(context)` true wakes one of these keys (sync/wait_queue.h). */
    const void *key, *other_key; /* the second may be NULL */
    bool (*is_over)(void *context);
    void *context;
    /* Also wake when a pool that the thread is in runs out of threads (scheduler/notify.h). */
    bool is_helper;
    int64_t deadline;
};

/* For a condition that the caller has just found false. Each is false if its time ran out: the
 * thread's spin budget for the first, and the deadline for the others. */
bool wait_spinning(const struct wait *wait);
bool wait_sleeping(const struct wait *wait);

static inline bool wait_until(const struct wait *wait)
{
    return wait->deadline > 0 && (wait_spinning(wait) || wait_sleeping(wait));
}

#endif
