/* Worker: the state of one thread that runs tasks.
 *
 *     PARKED -> SEARCHING <-> BUSY
 *        ^----------'
 *
 * A caller goes from ABSENT to BUSY and back, and runs only what it brought.
 */
#ifndef FILCH_SCHEDULER_WORKER_H
#define FILCH_SCHEDULER_WORKER_H

#include "base/stopwatch.h"
#include "policy/crowd.h"
#include "policy/picking.h"
#include "policy/spin.h"
#include "policy/stealing.h"
#include "queue/deque.h"
#include "queue/fork_stack.h"
#include "scheduler/board.h"
#include "scheduler/producer.h"

enum activity { WORKER_ABSENT, WORKER_PARKED, WORKER_SEARCHING, WORKER_BUSY };

/* The monitor moves a permit to and from REVOKED; the worker makes every other change. Only HELD
 * ones count in the idle word. */
enum permit {
    PERMIT_NONE,
    PERMIT_HELD,
    PERMIT_YIELDED, /* given up for a wait or a blocking region */
    PERMIT_REVOKED, /* taken away, because the thread blocks without having said so */
    PERMIT_EXTRA    /* beyond the limit, and good only for one kind of work; see pool/monitor.h */
};

/* What only the worker's own thread touches. */
struct worker_local {
    struct thread *thread;
    unsigned blocking; /* the depth of blocking regions and waits */
    signal_mask blocked_signals;
    uint64_t finished_before; /* this busy period */

    /* For when it is in a crowd; see policy/crowd.h. */
    uint64_t random;
    unsigned backoff_window;
    unsigned witness; /* the index of the last; see scheduler/quiescence.h */

    struct board *board;             /* of its innermost open loop */
    const filch_impl_slot *borrowed; /* see scheduler/borrow.h */

    /* Decrements of one group's count that have been put off; see task/group.h. */
    struct deferred {
        _Atomic(size_t) *counter;
        size_t count;
    } deferred;

    /* Where pick.c left off. */
    struct picker {
        unsigned picks;
        bool is_relaying;
        struct lane_reader readers[PRIORITIES], relay_reader;
        unsigned producers[PRIORITIES]; /* the index of each reader's */
        unsigned victim;
        struct run_history run;
        struct flood_history flood;
    } picker;

    /* What search.c has learnt about the work of late. */
    struct searcher {
        struct idle_history spin;
        struct steal_history steals;
        struct worker *victim; /* the last one that had work */
        struct board *board;   /* on which that has a loop */
        uint32_t victim_settles;
        struct worker *rich_victim; /* the last one that had a full batch to steal */
        unsigned next_probe;        /* a producer's index */
        bool is_counted;            /* see scheduler/search_count.h */
        bool found_few;      /* at its last steal from a deque, and has taken nothing else since */
        bool stole;          /* the last attempt was a steal */
        bool stole_fork;     /* and a fork began its last busy period */
        bool has_just_woken; /* and has not been busy since */
        bool owes_verdict;   /* on its last busy period */
        int64_t steal_time;
    } searcher;
};

/* What the worker shows to the monitor, to statistics and to dumps, which seldom look. */
struct worker_status {
    _Atomic(int) activity, permit;
    struct cell running; /* the entry that it took from a queue; its code is 0 between tasks */
    _Atomic(unsigned) stolen_forks; /* that it is inside */
    struct counter started, finished, cancelled, steals, failed_steals, wakeups, barriers;
    struct stopwatch busy, alive;
    _Atomic(int64_t) busy_since;
    _Atomic(uint64_t) starts_before_busy;
    /* Onlookers note here when they first saw that many starts. */
    _Atomic(uint64_t) sighted_starts;
    _Atomic(int64_t) sighted_at;
};

struct worker {
    /* What thieves work on. The fork stack comes first, for queue/leapfrog.h. */
    struct fork_stack forks;
    struct deque deque;
    struct boards boards;

    /* Read by thieves, and seldom written. */
    alignas(CACHE_LINE) struct scheduler *scheduler;
    struct producer *producer;
    bool is_caller;
    unsigned number;               /* among the callers, or among the others */
    _Atomic(unsigned) cache;       /* see scheduler/victim.h */
    _Atomic(int64_t) left_work_at; /* 0 unless it has begun work; see scheduler/pick.h */

    /* For whoever wakes it. */
    alignas(CACHE_LINE) struct parker parker;
    _Atomic(filch_impl_slot *) awaited; /* set while it is parked in a join */
    _Atomic(int64_t) parked_at, called_at;

    /* Written by the worker for each task; see scheduler/frame.h for the first two. */
    alignas(CACHE_LINE) _Atomic(void *) root_frame;
    _Atomic(filch_impl_slot *) newest_frame_slot;
    struct worker_status status;
    struct worker_local local;
};

/* NULL if there is no memory, or there are too many callers. */
struct worker *worker_create(struct scheduler *scheduler, struct producer *producer,
                             bool is_caller);

static inline struct worker *worker_at(const struct scheduler *scheduler, unsigned index)
{
    return table_at(&scheduler->workers, index);
}

static inline unsigned worker_index(const struct worker *worker)
{
    return worker->forks.id - 1;
}

static inline enum activity worker_activity(const struct worker *worker)
{
    return (enum activity)atomic_load_explicit(&worker->status.activity, memory_order_relaxed);
}

static inline void worker_set_activity(struct worker *worker, enum activity activity)
{
    atomic_store_explicit(&worker->status.activity, (int)activity, memory_order_relaxed);
}

static inline enum permit worker_permit(const struct worker *worker)
{
    return (enum permit)atomic_load_explicit(&worker->status.permit, memory_order_relaxed);
}

static inline unsigned worker_random(struct worker *worker, unsigned bound)
{
    return random_below(&worker->local.random, worker->forks.id, bound);
}

/* It changes whenever the worker begins a task or a stolen fork. */
static inline uint64_t worker_starts(const struct worker *worker)
{
    return counter_read(&worker->status.started) + counter_read(&worker->status.steals);
}

/* Tasks read no clock, so this is all that is known of one's age. Returns a time since which the
 * worker has begun nothing. */
static inline int64_t worker_note_sighting(struct worker *worker, int64_t now)
{
    struct worker_status *status = &worker->status;
    uint64_t starts = worker_starts(worker);
    /* This and the release below keep the time with its count. */
    if (starts == atomic_load_explicit(&status->sighted_starts, memory_order_acquire))
        return atomic_load_explicit(&status->sighted_at, memory_order_relaxed);
    atomic_store_explicit(&status->sighted_at, now, memory_order_relaxed);
    atomic_store_explicit(&status->sighted_starts, starts, memory_order_release);
    return now;
}

/* Whether its deque holds an entry, or its fork stack may hold a fork. */
static inline bool worker_has_tasks_or_forks(const struct worker *worker)
{
    return deque_size(&worker->deque) > 0 || !fork_state_is_quiet(fork_stack_state(&worker->forks));
}

static inline bool worker_has_work(const struct worker *worker)
{
    return worker_has_tasks_or_forks(worker) || board_on_offer(&worker->boards);
}

/* `worker` is the calling thread's in the record's pool, or NULL. */
FORCE_INLINE void worker_free_record(struct worker *worker, struct record *record)
{
    if (worker)
        record_free(&worker->producer->records, record);
    else
        scheduler_free_record(record);
}

#endif
