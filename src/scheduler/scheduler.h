/* The scheduler: the state that all the threads of one pool share, and how they wake each other.
 *
 * Terms
 *   port     one thread's way in: its lanes of the injection queue, and its stock of records
 *   worker   the state of a thread that runs tasks: a deque, a fork stack and a port
 *   guest    a calling thread that takes part in its own fork-join, with a worker of its own
 *   slot     the right to run; sleep/idle.h counts them
 *   job      a task with more to it than a function and an argument
 *
 * Ports and workers are reused and never freed before the pool is, so any thread may walk them.
 */
#ifndef FILCH_SCHEDULER_SCHEDULER_H
#define FILCH_SCHEDULER_SCHEDULER_H

#include "base/annotate.h"
#include "queue/lane.h"
#include "queue/records.h"
#include "queue/roster.h"
#include "scheduler/event_log.h"
#include "scheduler/timers.h"
#include "sleep/idle.h"
#include "sleep/parker.h"

/* The bits of `mode`. */
enum {
    MODE_FIFO = 1 << 0,
    MODE_LIMITED = 1 << 1,    /* there is a queue limit */
    MODE_NO_BARRIER = 1 << 2, /* there is no process-wide barrier, so both sides fence */
    MODE_PAUSED = 1 << 3,
    MODE_CLOSED = 1 << 4,     /* outsiders are refused */
    MODE_DISCARDING = 1 << 5, /* everybody is refused, and queued tasks are cancelled */
    MODE_STOPPING = 1 << 6,   /* threads are to exit */
    MODE_ORPHANED = 1 << 7,   /* inherited across fork(): its threads are not in this process */
    MODE_TRACED = 1 << 8      /* events are recorded; see scheduler/watch.h */
};

/* Whether a submission can take a short way, which tests for nothing else. */
static inline bool mode_is_usual(unsigned mode)
{
    return likely(!mode && !annotations_are_needed());
}

enum rank { RANK_NORMAL, RANK_HIGH, RANK_LOW, RANKS };

/* The bits of `notices`: places that a busy worker does not otherwise look at before each task. */
enum { NOTICE_HIGH = 1, NOTICE_MAILBOX = 2 };

struct scheduler_options {
    filch_allocator allocator;
    size_t queue_limit;
    int64_t spin_ns;
    unsigned cpus;
    bool fifo;
    bool forked; /* this process is the child of a fork() */
};

struct scheduler {
    /* Read per task, and seldom written. */
    alignas(CACHE_LINE) _Atomic(unsigned) mode;
    uint64_t id; /* unique for the life of the process */
    struct scheduler_options options;
    struct lane *shared_lane; /* NULL unless fifo */

    alignas(CACHE_LINE) _Atomic(unsigned) notices;
    _Atomic(unsigned) parked_joiners;
    _Atomic(bool) overflowed;        /* a job has gone to the mailbox for lack of memory */
    _Atomic(bool) short_of_threads;  /* a worker is needed, and the system has refused it */
    _Atomic(bool) wants_park_notice; /* the manager wants to know when a worker parks */

    /* Jobs queued without a port, newest first. It needs no memory, so it never refuses. */
    alignas(CACHE_LINE) _Atomic(struct job *) mailbox;
    /* Outside submissions not yet started; counted only under a queue limit. */
    alignas(CACHE_LINE) _Atomic(size_t) queued;

    /* Tallies of rare events, and of threads that have no counter of their own. */
    alignas(CACHE_LINE) _Atomic(uint64_t) submitted_without_port;
    _Atomic(uint64_t) cancelled_in_call;
    _Atomic(uint64_t) saturations;
    _Atomic(size_t) periodic_timers;

    alignas(CACHE_LINE) struct parker bell; /* the manager sleeps on it */
    struct idle idle;
    struct timers timers;
    struct reclaim reclaim;
    struct record_heap records;

    pthread_mutex_t events_lock;
    struct event_log events; /* of threads without a port */

    pthread_mutex_t roster_lock; /* for adding to the two below */
    unsigned guests;
    struct roster ports;
    struct roster workers;
    struct scheduler *next_in_process, *previous_in_process;
};

/* The scheduler must be zeroed. It has no slots yet. On failure call scheduler_destroy. */
int scheduler_init(struct scheduler *scheduler, const struct scheduler_options *options);
/* Once no thread is in the scheduler: drops what is left in queues and caches. Then calls
 * `on_unused` when the last record is free, which must call scheduler_destroy. */
void scheduler_close(struct scheduler *scheduler, void (*on_unused)(struct record_heap *));
void scheduler_destroy(struct scheduler *scheduler);

static inline unsigned scheduler_mode(const struct scheduler *scheduler)
{
    return atomic_load_explicit(&scheduler->mode, memory_order_relaxed);
}

static inline bool scheduler_is_orphaned(const struct scheduler *scheduler)
{
    return unlikely(scheduler_mode(scheduler) & MODE_ORPHANED);
}

static inline struct scheduler *scheduler_of(const struct record *record)
{
    return container_of(record_slab(record)->heap, struct scheduler, records);
}

static inline void scheduler_ring_manager(struct scheduler *scheduler)
{
    parker_release(&scheduler->bell);
}

/* Where waiters sleep who depend on several tasks. It is signalled for any future that one of them
 * has visited, and when a pool is found to have no thread to spare. */
extern const char broad_wait_key __attribute__((visibility("hidden")));

static inline bool scheduler_has_thread_to_spare(const struct scheduler *scheduler)
{
    return idle_spare(idle_read(&scheduler->idle)) > 0 &&
           !atomic_load_explicit(&scheduler->short_of_threads, memory_order_relaxed);
}

/* Call after a full fence, when that may have changed or a thread stops taking tasks. */
void scheduler_review_spare(const struct scheduler *scheduler);
void scheduler_set_short_of_threads(struct scheduler *scheduler, bool is_short);

/* If so, a thread that spins may be sitting on the CPU of the very thread that it waits for. */
static inline bool scheduler_fills_cpus(const struct scheduler *scheduler)
{
    return idle_running(idle_read(&scheduler->idle)) >= (int)scheduler->options.cpus;
}

void scheduler_wake(struct scheduler *scheduler);

/* Call after queueing work, and a full fence. */
static inline void scheduler_announce(struct scheduler *scheduler)
{
    if (unlikely(idle_needs_announcing(idle_read(&scheduler->idle))))
        scheduler_wake(scheduler);
}

/* Looks at every queue, and announces what it finds. */
void scheduler_look_again(struct scheduler *scheduler);
void scheduler_give_slot(struct scheduler *scheduler);
/* Gives vacancies to parked workers, while there are both. */
void scheduler_fill_vacancies(struct scheduler *scheduler);

/* Whether any lane, or the mailbox, holds a task. */
bool scheduler_has_injected(struct scheduler *scheduler);
/* Whether any queue holds a task, or any fork stack may hold a fork. */
bool scheduler_has_work(struct scheduler *scheduler);

#endif
