/* Task: the record behind every task with options, and the first part of every future and timer.
 *
 * Its state says where it is. While it is queued, the state is its *tag*: the address of its group,
 * or its own if it has none. Its entry in the queue holds the tag too, so that a waiter can pick
 * out the entries that it waits for without reading their records.
 *
 * To *claim* a task is to swap its state for TASK_CLAIMED. Only one thread can, and it must then
 * run or cancel the task. So a waiter or a canceller can take a task out of turn. That leaves a
 * *stale* entry in the queue, which is dropped by whoever comes to it or by a purge (task/purge.c).
 *
 *     DORMANT --------------------.
 *     DELAYED ---> OVER_LIMIT ---> queued ---> CLAIMED
 *
 * A task is made CLAIMED, by its maker, who then gives it any of the other states. It may skip
 * some, and a canceller claims it from any. Only a periodic timer goes round again, from DORMANT.
 *
 * The record holds the kind's struct; then, each if it has any, the function that it is shown as,
 * the extras and the argument's copy.
 */
#ifndef FILCH_TASK_TASK_H
#define FILCH_TASK_TASK_H

#include <filch/task.h>

#include "scheduler/worker.h"

#define TASK_CLAIMED nullptr
/* Not counted as a task yet, or ever: a promise, a continuation, a periodic timer between runs. */
#define TASK_DORMANT ((void *)1)
#define TASK_DELAYED ((void *)2)    /* see task/timers.h */
#define TASK_OVER_LIMIT ((void *)3) /* see task/group_limit.c */
/* A periodic timer's run in the mailbox, which uses `next`. No waiter may claim and run it there,
 * since going back to the timers would use `next` too. */
#define TASK_MAILED ((void *)4)

/* References. The argument's copy is dropped with the last owner's reference, and the record is
 * freed with the last of either kind. */
#define REF_PLACE UINT64_C(1) /* a queue, the timers or a list of listeners holds the task */
#define REF_OWNER (UINT64_C(1) << 32)
#define REF_CLAIM REF_OWNER  /* for whoever claims it */
#define REF_HANDLE REF_OWNER /* the program's, or that of a future which depends on it */

enum task_kind {
    KIND_CALL,
    KIND_DEADLINE, /* of a group; it never runs */
    /* From here on, each begins with a filch_future. */
    KIND_ASYNC,
    KIND_TIMER,
    KIND_PERIODIC,
    KIND_PROMISE,
    /* From here on, each begins with a struct dependant. */
    KIND_CONTINUATION,
    KIND_ALL,
    KIND_ANY
};

/* The bits of `traits`. */
enum {
    TASK_HAS_EXTRAS = 1 << 0,
    TASK_IS_TIMED = 1 << 1,
    TASK_HAS_POOL_ROOM = 1 << 2, /* under a queue limit, until it starts */
    TASK_HAS_GROUP_ROOM = 1 << 3,
    TASK_HOLDS_GROUP = 1 << 4, /* others look at its group when it may have left it */
    TASK_HAS_BIG_ARG = 1 << 5, /* the copy has an allocation of its own */
    TASK_DROPS_ARG = 1 << 6,   /* when its last owner goes */
    TASK_IS_WRAPPER = 1 << 7   /* it has the option `shown_as` */
};

struct task {
    struct record record;
    struct task *next; /* in the one list that holds it, if any */
    filch_fn fn;       /* of whatever type its kind casts it back to */
    void *arg;
    filch_group *group;
    uint8_t kind, priority, traits;
    uint8_t size;             /* of what comes before the extras */
    _Atomic(bool) must_stop;  /* its future or timer was cancelled */
    _Atomic(bool) has_helper; /* a worker waits for this very task, and will run it */
};

struct task_extras {
    void (*done)(void *arg, int status);
    void (*arg_drop)(void *copy);
    const char *name;
    int64_t due;
};

/* It follows the extras of a delayed task of a group; see task/timers.h. */
struct delay_links {
    struct task *next, **previous_next;
};

enum { TASK_ALIGNMENT = 16 };

static inline size_t task_aligned(size_t size)
{
    return (size + TASK_ALIGNMENT - 1) / TASK_ALIGNMENT * TASK_ALIGNMENT;
}

static inline struct scheduler *task_scheduler(const struct task *task)
{
    return scheduler_of(&task->record);
}

/* NULL if it has none. */
static inline struct task_extras *task_extras(const struct task *task)
{
    if (!(task->traits & TASK_HAS_EXTRAS))
        return nullptr;
    return (struct task_extras *)(void *)((char *)task + task->size);
}

/* Where in the record the function lies that dumps and traces show. */
static inline size_t task_shown_offset(const struct task *task)
{
    return task->traits & TASK_IS_WRAPPER ? task->size - sizeof(filch_fn)
                                          : offsetof(struct task, fn);
}

static inline filch_fn *task_shown(struct task *task)
{
    return (filch_fn *)(void *)((char *)task + task_shown_offset(task));
}

static inline void *task_tag(struct task *task)
{
    return task->group ? (void *)task->group : (void *)task;
}

static inline bool task_is_future(const struct task *task)
{
    return task->kind >= KIND_ASYNC;
}

/* The future of a group's end: a promise that knows the group, though it is no task of it. */
static inline bool task_is_end_of_group(const struct task *task)
{
    return task->kind == KIND_PROMISE && task->group;
}

static inline bool task_is_dependant(const struct task *task)
{
    return task->kind >= KIND_CONTINUATION;
}

static inline void *task_state(const struct task *task)
{
    return atomic_load_explicit(&task->record.state, memory_order_relaxed);
}

static inline bool state_is_queued(const void *state)
{
    return (uintptr_t)state > (uintptr_t)TASK_MAILED;
}

/* For the task's maker, or whoever has claimed it. */
static inline void task_set_state(struct task *task, void *state)
{
    assert(task_state(task) == TASK_CLAIMED);
    annotate_release(task);
    /* Publishes the task; pairs with the acquire in task_change_state. */
    atomic_store_explicit(&task->record.state, state, memory_order_release);
}

static inline bool task_change_state(struct task *task, void *from, void *to)
{
    if (to)
        annotate_release(task);
    /* Each holder's writes to the task come before the next one's. */
    if (!atomic_compare_exchange_strong_explicit(&task->record.state, &from, to,
                                                 memory_order_acq_rel, memory_order_relaxed))
        return false;
    annotate_acquire(task);
    return true;
}

/* In a read section it is safe on a record that has been freed or reused, since it can succeed only
 * on a task in that state. */
static inline bool task_claim(struct task *task, void *state)
{
    return task_change_state(task, state, TASK_CLAIMED);
}

static inline void task_retain(struct task *task, uint64_t refs)
{
    record_ref(&task->record, refs);
}

void task_release_slowly(struct task *task, struct worker *worker, uint64_t refs);

/* For a task that has nothing to let go of but its record. */
FORCE_INLINE void task_release_bare(struct task *task, struct worker *worker, uint64_t refs)
{
    annotate_release(task);
    if (record_unref(&task->record, refs)) {
        annotate_acquire(task);
        worker_free_record(worker, &task->record);
    }
}

/* `worker` is the calling thread's in the task's pool, or NULL. */
static inline void task_release(struct task *task, struct worker *worker, uint64_t refs)
{
    if (task->traits & (TASK_HOLDS_GROUP | TASK_HAS_BIG_ARG | TASK_DROPS_ARG))
        task_release_slowly(task, worker, refs);
    else
        task_release_bare(task, worker, refs);
}

static inline void task_report_done(struct task *task, int status)
{
    const struct task_extras *extras = task_extras(task);
    if (extras && extras->done)
        extras->done(task->arg, status);
}

/* NULL if there is no memory. `size` is that of the whole record. */
FORCE_INLINE struct task *task_allocate(struct scheduler *scheduler, struct producer *producer,
                                        enum task_kind kind, size_t kind_size, size_t size)
{
    struct task *task =
        (struct task *)record_allocate(&producer->records, &scheduler->records, size);
    if (unlikely(!task))
        return nullptr;
    atomic_store_explicit(&task->record.state, TASK_CLAIMED, memory_order_relaxed);
    atomic_store_explicit(&task->record.refs,
                          REF_PLACE + REF_CLAIM + (kind >= KIND_ASYNC ? REF_HANDLE : 0),
                          memory_order_relaxed);
    task->kind = (uint8_t)kind;
    task->priority = PRIORITY_NORMAL;
    task->traits = 0;
    task->size = (uint8_t)kind_size;
    atomic_init(&task->must_stop, false);
    atomic_init(&task->has_helper, false);
    return task;
}

/* The same, with room for what the options need. Nothing of the program's has run yet. */
struct task *task_allocate_with(struct scheduler *scheduler, struct producer *producer,
                                enum task_kind kind, size_t kind_size,
                                const filch_task_options *options);
void task_apply_options(struct task *task, void *arg, const filch_task_options *options);

/* Lists that any thread adds to, and that are taken whole. */

static inline void task_list_push(_Atomic(struct task *) *list, struct task *task)
{
    task->next = atomic_load_explicit(list, memory_order_relaxed);
    /* Publishes the task; pairs with the acquire in task_list_take. */
    while (!atomic_compare_exchange_weak_explicit(list, &task->next, task, memory_order_release,
                                                  memory_order_relaxed))
        continue;
}

/* Oldest first. */
struct task *task_list_take(_Atomic(struct task *) *list);
/* Drops the place reference of each. */
void task_list_release(struct task *first);

#endif
