/* Worker: the state of one thread that runs tasks, and its life.
 *
 *     PARKED -> SEARCHING <-> BUSY          the time from SEARCHING to SEARCHING is a *stint*
 *        ^----------'
 *
 * A guest goes from ABSENT to BUSY and back, and runs only what it brought.
 */
#ifndef FILCH_SCHEDULER_WORKER_H
#define FILCH_SCHEDULER_WORKER_H

#include "queue/deque.h"
#include "queue/fork_stack.h"
#include "scheduler/port.h"
#include "scheduler/signs.h"

enum activity { WORKER_ABSENT, WORKER_PARKED, WORKER_SEARCHING, WORKER_BUSY };

/* Only the manager moves a slot between HELD and STALLED; the worker makes every other change. */
enum slot {
    SLOT_NONE,
    SLOT_HELD,
    SLOT_YIELDED, /* given up for a wait or a blocking region */
    SLOT_STALLED  /* taken away, because the thread blocks without having said so */
};

/* A job that the worker is inside, directly or through one of its forks. */
struct frame {
    struct job *job; /* NULL for the fork of a plain task */
    struct frame *outer;
    uintptr_t role;             /* for dumps: one of the two below, or the thunk of a stolen fork */
    _Atomic(void *) *published; /* where thieves read the job; see scheduler/frame.h */
    void *replaced;
    filch_impl_slot *outer_fork_frame;
};

enum { FRAME_RUNS_JOB, FRAME_ENDS_JOB /* its name may be gone */ };

/* Finished jobs of one tag that their group has not been told about. It is told when the worker
 * turns to anything else, so a run of them costs one shared write. */
struct debt {
    void *tag;
    size_t count;
    void (*repay)(void *tag, size_t count, struct worker *worker);
};

/* Where pick.c left off. */
struct picker {
    unsigned picks;
    bool relaying; /* the worker's own lane holds a run of tasks that it claimed */
    struct lane_reader readers[RANKS], relay_reader;
    unsigned ports[RANKS]; /* the index of each reader's port */
    unsigned victim;
    unsigned run_length;
    int64_t run_claimed_at;
    uint32_t head_at_turn; /* of the reader of normal lanes */
    bool in_flood;         /* since the last turn, nearly every task came from one lane */
    int64_t near_end_at;
};

/* What search.c has learnt about the work of late. */
struct searcher {
    struct spin spin;
    unsigned victim; /* the last one that had work */
    uint32_t victim_settles;
    unsigned crumbs; /* searches in a row that came too late, or found next to nothing */
    unsigned naps;   /* in a row */
    unsigned quick_finds;
    bool stole;  /* the stint began with a steal */
    bool rested; /* no stint since the worker woke */
    int64_t stint_began_at;
    int64_t taking_time; /* what the steal cost */
    uint64_t started_before_stint;
};

/* What pool/monitor.c last saw of the worker's thread. */
struct observation {
    int64_t at, cpu_time;
    int64_t still_since; /* when that CPU time was first seen */
    bool is_suspect;
};

struct worker {
    struct fork_stack forks; /* first, for queue/leapfrog.h */
    struct deque deque;

    /* Written by the worker, and read by others only now and then. */
    alignas(CACHE_LINE) struct scheduler *scheduler;
    struct port *port;
    struct counter started, finished;
    _Atomic(int) slot;
    _Atomic(int) activity;
    unsigned blocking; /* depth of blocking regions and waits */
    unsigned stale;    /* jobs that it ran and whose entries may still be queued */
    struct frame *frame;
    _Atomic(void *) root_context;
    _Atomic(filch_impl_slot *) fork_frame;
    struct debt debt;
    struct picker picker;
    struct searcher searcher;
    struct counter cancelled, steals, failed_steals, wakeups, barriers;
    _Atomic(uint64_t) identity;
    bool is_guest;   /* what the API calls a caller */
    unsigned number; /* among the guests, or among the others */
    struct signs signs;

    /* Polled or written by others. */
    alignas(CACHE_LINE) _Atomic(uint64_t) settled; /* `finished` when the last stint ended */
    alignas(CACHE_LINE) struct parker parker;
    _Atomic(filch_impl_slot *) awaited; /* set while it is parked in a join */
    _Atomic(int64_t) parked_at;
    _Atomic(bool) dismissed;
    _Atomic(unsigned) cache; /* see scheduler/victim.h */
    struct observation seen_by_manager;
};

static inline struct worker *worker_at(const struct scheduler *scheduler, unsigned index)
{
    return roster_at(&scheduler->workers, index);
}

static inline unsigned worker_index(const struct worker *worker)
{
    return worker->forks.id - 1;
}

static inline enum activity worker_activity(const struct worker *worker)
{
    return (enum activity)atomic_load_explicit(&worker->activity, memory_order_relaxed);
}

static inline void worker_set_activity(struct worker *worker, enum activity activity)
{
    atomic_store_explicit(&worker->activity, (int)activity, memory_order_relaxed);
}

static inline enum slot worker_slot(const struct worker *worker)
{
    return (enum slot)atomic_load_explicit(&worker->slot, memory_order_relaxed);
}

static inline void worker_repay(struct worker *worker)
{
    size_t count = worker->debt.count;
    if (count) {
        worker->debt.count = 0;
        worker->debt.repay(worker->debt.tag, count, worker);
    }
}

/* Runs the worker's loop on the calling thread, starting parked, until it is dismissed or the pool
 * stops. */
void worker_serve(struct worker *worker);
/* For a thread that has taken a vacancy and cannot stay: runs one task, if it finds one. */
void worker_serve_once(struct worker *worker);

/* Runs a task that was taken from a queue. */
void worker_run(struct worker *worker, struct task task);

/* presence.c: how a thread comes to have a worker, and lets go of it. */

/* NULL if there is no memory. */
struct worker *worker_create(struct scheduler *scheduler, struct port *port, bool is_guest);
void worker_close(struct worker *worker);

void visit_begin(struct thread *thread, struct visit *visit, struct worker *worker);
void visit_end(struct thread *thread, const struct visit *visit);

/* The worker with which the port's owner takes part, now holding a slot; NULL if it cannot. */
struct worker *guest_arrive(struct scheduler *scheduler, struct port *port);
void guest_depart(struct worker *guest);

/* Pays debts and makes the worker's finished tasks count for quiescence. A full fence and
 * quiescence_check must follow. */
void worker_end_stint(struct worker *worker);
/* Makes sure that the worker holds a slot, and ends any blocking region. */
void worker_hold_slot(struct worker *worker);
/* The worker is about to give its slot back for good, and holds it until then. */
void worker_disown_slot(struct worker *worker);

#endif
