/* A task as queues hold it: two words, by value.
 *
 * A plain task is a function and its argument. Anything more is a job, which lives in a record; its
 * task is the record's address with the top bit set, and the job's tag.
 */
#ifndef FILCH_QUEUE_TASK_H
#define FILCH_QUEUE_TASK_H

#include <assert.h>
#include <filch/base.h>

#include "base/atomics.h"

static_assert(sizeof(uintptr_t) == 8, "filch needs a 64-bit address space");

struct job;

struct task {
    uintptr_t code; /* never 0 */
    void *arg;
};

/* Thieves may read a cell while it is overwritten, so both words are atomic. */
struct task_cell {
    _Atomic(uintptr_t) code;
    _Atomic(void *) arg;
};

#define TASK_JOB_BIT ((uintptr_t)1 << 63)

static inline struct task task_of_call(filch_fn fn, void *arg)
{
    struct task task = {(uintptr_t)fn, arg};
    return task;
}

static inline struct task task_of_job(struct job *job, void *tag)
{
    struct task task = {(uintptr_t)job | TASK_JOB_BIT, tag};
    return task;
}

static inline bool task_is_job(struct task task)
{
    return (task.code & TASK_JOB_BIT) != 0;
}

static inline struct job *task_job(struct task task)
{
    return (struct job *)(task.code & ~TASK_JOB_BIT);
}

/* Takes a look at a queued task without taking it. True ends the search. */
typedef bool (*task_matcher)(struct task task, void *context);

static inline struct task cell_read(const struct task_cell *cell)
{
    struct task task;
    /* Pairs with the release in cell_write. */
    task.code = atomic_load_explicit(&cell->code, memory_order_acquire);
    task.arg = atomic_load_explicit(&cell->arg, memory_order_relaxed);
    return task;
}

static inline void cell_write(struct task_cell *cell, struct task task)
{
    atomic_store_explicit(&cell->arg, task.arg, memory_order_relaxed);
    /* Publishes the task; pairs with the acquire in cell_read. */
    atomic_store_explicit(&cell->code, task.code, memory_order_release);
}

#endif
