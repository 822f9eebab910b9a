/* The pool's worker threads. Only the manager decides to start or retire one, so the bounds hold
 * exactly; before the manager exists, whoever creates the pool does.
 *
 * A new worker is put in the parked set at once, unless it has a start hook to run, which may take
 * any time. Such a *newcomer* enters the set itself, afterwards. Meanwhile the manager expects it
 * to fill a vacancy (sync/idle.h), and starts another thread for that only if the hook is slow.
 *
 * When the manager needs eight or more threads at once, they are started as a tree:
 * 1. The manager prepares a *batch* of newcomers, and counts them as alive and as *unsettled*.
 * 2. Whoever holds a batch starts its first thread and passes half of the rest on to that, and so
 *    on, before any hook runs. Once the system refuses a thread, it marks all that it still holds
 *    as refused, and the manager goes on one thread at a time.
 * 3. It then takes those that it has started or marked off the count of the unsettled, and wakes
 *    the manager if none is left.
 * 4. Only then does the manager look at marks and handles: to take back the counts of the refused,
 *    and to retire or join anybody.
 * glibc gives a thread that starts others a malloc arena of 64 MB. So few of them do, and none
 * where address space is capped.
 *
 * A thread that ends runs the program's thread-local destructors, which may be slow or use the
 * pool. So the manager waits for none while it serves, and retires a worker in these steps:
 * 1. It claims the worker from the parked set, *dismisses* it and wakes it.
 * 2. The thread runs the exit hook and sets `has_finished`. From then on it does not count against
 *    the cap, and its worker can be given to a new thread.
 * 3. The thread joins the one that was dismissed before it, its *predecessor*, and ends.
 * 4. The manager polls the last thread of that chain, and joins it once it has ended.
 */
#ifndef FILCH_POOL_THREADS_H
#define FILCH_POOL_THREADS_H

#include "policy/monitor.h"
#include "scheduler/pick.h"

/* A thread quits when the pool stops, and the manager may be dismissing it at that moment. Each
 * tries to change THREAD_SERVES. If the thread is first, it joins nobody and stays out of the
 * chain, and the manager joins it directly. */
enum tenure { THREAD_SERVES, THREAD_IS_DISMISSED, THREAD_HAS_QUIT };

struct batch {
    struct pool_worker *first;
    unsigned count;
};

/* Every worker of a pool, a caller's too, begins one of these. */
struct pool_worker {
    struct worker worker;

    /* The manager writes these before it wakes the worker or starts its thread. */
    alignas(CACHE_LINE) enum urgency urgency; /* of its extra permit, if it has one */
    _Atomic(int) tenure;                      /* its thread may change this one too */
    bool is_newcomer;
    bool must_join;
    pthread_t predecessor;
    struct pool_worker *next_in_batch;

    /* Whoever starts its thread writes these. */
    struct batch to_start;
    bool was_refused;
    pthread_t thread;

    /* Its thread's. */
    _Atomic(bool) has_finished; /* the thread will not touch this again */
    unsigned mask_changes;      /* that it has followed */

    /* The manager's own. */
    bool has_thread;
    struct observation seen;
    uint64_t finished_when_seen; /* tasks */
};

static inline struct pool_worker *pool_worker_of(struct worker *worker)
{
    return (struct pool_worker *)worker;
}

static inline bool is_dismissed(const struct pool_worker *worker)
{
    return atomic_load_explicit(&worker->tenure, memory_order_relaxed) == THREAD_IS_DISMISSED;
}

struct threads {
    _Atomic(bool) wants_park_notice;
    _Atomic(unsigned) newcomers, unsettled;

    /* The manager's. */
    struct producer *unused_producer; /* there was no memory for its worker */
    struct pool_worker *borrowed;     /* by the manager, to run a task */
    unsigned first_free;              /* no worker below this index lacks a thread */
    unsigned leaving;                 /* dismissed, and not yet finished */
    bool may_have_refusals;           /* from a batch, whose threads are not all known to exist */
    bool has_unjoined;
    pthread_t unjoined; /* the last to be dismissed */
    int64_t unjoined_since;
    int64_t retire_at;     /* when the next parked worker's time is up */
    int64_t retry_at;      /* after a thread was refused */
    unsigned refusals;     /* in a row */
    int64_t newcomers_due; /* until then they are expected to fill vacancies */
};

/* Starts the first `min_workers`. If it fails, still stop the pool and join its threads. */
int threads_start(filch_pool *pool);
/* Returns when to call again, at the latest. */
int64_t threads_service(filch_pool *pool, int64_t now);
/* False if a worker is still needed. */
bool threads_start_needed(filch_pool *pool, int64_t now);
/* Wakes or starts a spare worker with an extra permit. NULL if there is none. */
struct pool_worker *threads_grant_extra(filch_pool *pool, enum urgency urgency);

/* Once the pool has stopped. Any thread may call the first. */
void threads_wake_all(filch_pool *pool);
void threads_join_all(filch_pool *pool);

/* Names the calling thread after its pool. */
void name_thread(const filch_pool *pool, const char *suffix);

/* serve.c */

/* Runs the worker's loop on this thread, from parked, until it is dismissed or the pool stops. */
void worker_serve(struct pool_worker *self);
/* For a thread that has taken a vacancy and cannot stay: runs one task, if it finds one. */
void worker_serve_once(struct pool_worker *self);
/* Puts a worker that has just been started in the parked set. */
void list_new_worker(struct worker *worker);

#endif
