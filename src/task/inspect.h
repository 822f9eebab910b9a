/* Snapshots of a pool: all that observers see of it.
 *
 * Nothing here stops a thread, takes a lock, allocates or uses thread-local storage, so it works in
 * a signal handler and on a pool that is deadlocked. The price is that a snapshot's fields are from
 * slightly different moments. The addresses in one are only for showing: their objects may be gone.
 */
#ifndef FILCH_TASK_INSPECT_H
#define FILCH_TASK_INSPECT_H

#include <filch/stats.h>
#include <filch/task.h>

#include "scheduler/event_log.h"
#include "scheduler/wait_kind.h"

struct scheduler;

/* Pools (inspect.c). */

enum pool_condition { SEEN_OPEN, SEEN_PAUSED, SEEN_SHUT_DOWN, SEEN_DISCARDING, SEEN_ORPHANED };

struct pool_snapshot {
    const char *name;
    uint64_t id; /* unique for the life of the process */
    enum pool_condition condition;
    unsigned parallelism, max_workers, workers_alive;
    unsigned workers, producers; /* these never fall, and bound the indexes below */
    size_t periodic_timers;
    uint64_t tasks_submitted, cancelled_in_call;
    uint64_t threads_started, threads_retired, saturations;
};

/* Oldest first, and without those inherited across fork(). None is freed during its visit. */
void inspect_each_pool(void (*visit)(struct scheduler *pool, void *context), void *context);
struct pool_snapshot inspect_pool(const struct scheduler *pool);

/* Threads (inspect.c). */

struct worker_snapshot {
    filch_worker_stats stats;
    uint64_t tasks_started;
    unsigned producer;
    bool is_revoked; /* it was found blocked without having said so */
    int64_t parked_at;
};

/* A thread that has a producer in the pool. */
struct thread_snapshot {
    uint64_t identity;
    bool is_outside; /* it is none of the pool's, and in no fork-join there */
    enum wait_kind waits_for;
    const void *awaited;
    int64_t waits_since;
    int thief; /* of the fork that it waits for, as a worker's index; negative if unknown */
};

/* When a busy worker began its task or stolen fork. Tasks read no clock, so it has only bounds. */
struct start_time {
    int64_t earliest, latest;
};

struct worker_snapshot inspect_worker(const struct scheduler *pool, unsigned index, int64_t now);
struct thread_snapshot inspect_thread(const struct scheduler *pool, unsigned producer);
/* It leaves a note in the worker, which narrows the bounds that the next call gives. */
struct start_time inspect_start_time(struct scheduler *pool, unsigned index, int64_t now);

/* Tasks (inspect_tasks.c). */

enum { SNAPSHOT_NAME_SIZE = 96, SNAPSHOT_DEPTH = 12 };

/* Zeroed, it is a task that could not be read. */
struct task_snapshot {
    uintptr_t function;
    const void *future; /* the handle, if the task has one */
    const void *group;
    filch_priority priority;
    char name[SNAPSHOT_NAME_SIZE]; /* with no terminator if it is full */
};

/* Whether they differ in nothing but their futures. */
bool tasks_are_alike(const struct task_snapshot *a, const struct task_snapshot *b);

enum level_kind { IN_TASK, IN_DONE, IN_ALGORITHM, IN_FORK_JOIN };

/* What a thread is inside. */
struct stack_snapshot {
    size_t depth;
    bool is_deeper;
    struct level {
        enum level_kind kind;
        uintptr_t stolen_fork; /* if not 0, the thread runs only this part of it */
        struct task_snapshot task;
    } levels[SNAPSHOT_DEPTH + 1]; /* innermost first */
};

/* False if the worker began or ended something meanwhile. */
bool inspect_stack(const struct scheduler *pool, unsigned index, struct stack_snapshot *stack);
/* Shows `visit` the tasks among the first `most` queued entries. False if there may be more. */
bool inspect_queues(const struct scheduler *pool, size_t most,
                    void (*visit)(const struct task_snapshot *task, void *context), void *context);

/* Tracing (inspect.c). */

void inspect_set_traced(struct scheduler *pool, bool is_traced);
struct trace_window *inspect_trace_window(struct scheduler *pool);
struct event_log *inspect_producer_log(const struct scheduler *pool, unsigned producer);
/* That of the manager, and of threads without a producer. */
struct event_log *inspect_shared_log(struct scheduler *pool);

#endif
