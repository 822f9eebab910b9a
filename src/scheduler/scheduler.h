/* The scheduler: the state that all the threads of one pool share.
 *
 * Terms
 *   producer     one thread's way into the pool: its lanes, its counts and its stock of records
 *   worker       the state of a thread that runs tasks: a deque, a fork stack and a producer
 *   caller       an outside thread that takes part in its own fork-join, with a worker of its own
 *   permit       the right to run tasks; sync/idle.h counts them
 *   busy period  a worker's time from one search to the next
 *   stand-in     a worker that runs on the permit of a blocked one
 *
 * Producers and workers are reused, and never freed before the pool is, so any thread may walk
 * them.
 */
#ifndef FILCH_SCHEDULER_SCHEDULER_H
#define FILCH_SCHEDULER_SCHEDULER_H

#include "base/counter.h"
#include "memory/records.h"
#include "memory/table.h"
#include "platform/annotate.h"
#include "platform/float_mode.h"
#include "queue/lane.h"
#include "scheduler/event_log.h"
#include "sync/bitset.h"
#include "sync/idle.h"

/* The stages of a pool's life, which pool/lifecycle.c explains. Only a pause is ever undone. */
enum lifecycle {
    POOL_OPEN,
    POOL_PAUSED,
    POOL_DRAINING,   /* outsiders are refused */
    POOL_DISCARDING, /* everybody is refused, and queued tasks are cancelled */
    POOL_STOPPED,    /* no task is left, and the threads are to end */
    POOL_ORPHANED    /* inherited across fork(): its threads are not in this process */
};

/* A mode is the lifecycle and these flags in one word, so that one test finds the usual case. */
enum {
    MODE_LIFECYCLE = 7,
    MODE_FIFO = 1 << 3,
    MODE_LIMITED = 1 << 4,    /* there is a queue limit */
    MODE_NO_BARRIER = 1 << 5, /* there is no process-wide barrier, so both sides fence */
    MODE_TRACED = 1 << 6
};

enum priority { PRIORITY_NORMAL, PRIORITY_HIGH, PRIORITY_LOW, PRIORITIES };

/* Places that a busy worker looks at before its next task only while they have a notice up. */
enum { NOTICE_HIGH = 1, NOTICE_MAILBOX = 2, NOTICE_BEGUN = 4, NOTICE_SHORT_BLOCKS = 8 };

struct scheduler_options {
    filch_allocator allocator;
    char name[11];
    size_t pool_size, worker_size; /* of the allocations that begin with a scheduler and a worker */
    size_t stack_size;
    uint32_t float_mode; /* in which tasks start */
    bool fifo, has_queue_limit;
    bool inherits_signal_mask;
};

/* The manager writes these, under the pool's control lock where there is a race. */
struct thread_counts {
    _Atomic(unsigned) min_workers, max_workers, parallelism, alive;
    _Atomic(uint64_t) started; /* by whichever thread */
    struct counter retired;
};

struct scheduler {
    /* Read per task, and seldom written. */
    alignas(CACHE_LINE) _Atomic(unsigned) mode;
    _Atomic(unsigned) cpus;
    _Atomic(int64_t) spin_ns;
    uint64_t id; /* unique for the life of the process */
    /* The manager's producer. Its lanes hold due timers, and all of a fifo pool's work. */
    struct producer *common;
    struct float_state float_state; /* of the option float_mode */
    struct scheduler_options options;

    alignas(CACHE_LINE) _Atomic(unsigned) notices;
    _Atomic(unsigned) parked_joiners;
    _Atomic(bool) short_of_threads;  /* a worker is needed, and the system has refused it */
    _Atomic(bool) work_was_left;     /* see scheduler/notify.h */
    _Atomic(bool) urgency_is_known;  /* the manager will soon look for urgent work that waits */
    _Atomic(bool) has_stale_entries; /* some task has been claimed out of turn */

    /* Hints from the threads that need the pool to those that spin or watch for them. */
    alignas(CACHE_LINE) _Atomic(int) watch; /* see scheduler/board.h */
    _Atomic(int64_t) loop_expected_until;   /* by an owner whose last loop got no help */
    _Atomic(int64_t) cpus_wanted_until;     /* by others; see policy/spin.h */
    _Atomic(int64_t) waited_at;             /* roughly when a thread last began a wait */

    /* Tasks queued without a producer or without memory; see task/queueing.h. */
    alignas(CACHE_LINE) _Atomic(struct task *) mailbox;

    /* The counts that no open producer holds; see scheduler/quiescence.h. */
    alignas(CACHE_LINE) _Atomic(uint64_t) submitted; /* without a producer */
    _Atomic(uint64_t) moved_submitted, moved_finished;
    _Atomic(uint64_t) cancelled_in_call;
    _Atomic(size_t) periodic_timers;
    _Atomic(uint64_t) saturations;

    alignas(CACHE_LINE) _Atomic(int64_t) next_barrier_at; /* see scheduler/forks.h */

    alignas(CACHE_LINE) struct parker manager;
    struct thread_counts threads;
    struct idle idle;
    struct bitset listed; /* the producers that may have work; see scheduler/notify.h */
    struct bitset open;   /* those whose counts may change */
    struct blocks blocks;
    struct record_heap records;

    pthread_mutex_t events_lock;
    struct event_log events; /* of threads that have no producer */
    struct trace_window trace_window;

    pthread_mutex_t tables_lock; /* for changing the four below */
    unsigned callers;
    struct producer *free_producers;
    struct table producers, workers;

    _Atomic(struct scheduler *) next_in_process; /* see scheduler/registry.h */
    struct scheduler *previous_in_process;
};

/* The scheduler must be zeroed, and has no permits yet. Close it even if this fails. */
int scheduler_init(struct scheduler *scheduler, const struct scheduler_options *options);
/* Once no thread is in the scheduler and its queues are empty. The pool's memory is freed with its
 * last record, perhaps at once. */
void scheduler_close(struct scheduler *scheduler);
/* For a thread that has no worker in the record's pool. */
void scheduler_free_record(struct record *record);

static inline unsigned scheduler_mode(const struct scheduler *scheduler)
{
    return atomic_load_explicit(&scheduler->mode, memory_order_relaxed);
}

static inline enum lifecycle mode_lifecycle(unsigned mode)
{
    return (enum lifecycle)(mode & MODE_LIFECYCLE);
}

/* Whether the pool has come at least that far. */
static inline bool scheduler_is(const struct scheduler *scheduler, enum lifecycle stage)
{
    return unlikely(mode_lifecycle(scheduler_mode(scheduler)) >= stage);
}

/* Whether a submission can take a short way, which tests for nothing else. */
static inline bool mode_is_usual(unsigned mode)
{
    return likely(!mode && !annotations_are_needed());
}

static inline struct scheduler *scheduler_of(const struct record *record)
{
    return container_of(record_slab(record)->heap, struct scheduler, records);
}

/* A pool begins with its scheduler. */
static inline struct scheduler *pool_scheduler(filch_pool *pool)
{
    return (struct scheduler *)(void *)pool;
}

static inline filch_pool *pool_of(struct scheduler *scheduler)
{
    return (filch_pool *)(void *)scheduler;
}

static inline void scheduler_wake_manager(struct scheduler *scheduler)
{
    parker_release(&scheduler->manager);
}

static inline int64_t scheduler_spin_ns(const struct scheduler *scheduler)
{
    return atomic_load_explicit(&scheduler->spin_ns, memory_order_relaxed);
}

static inline int scheduler_running(const struct scheduler *scheduler)
{
    return idle_running(idle_read(&scheduler->idle));
}

static inline int scheduler_cpus(const struct scheduler *scheduler)
{
    return (int)atomic_load_explicit(&scheduler->cpus, memory_order_relaxed);
}

#endif
