/* Call: the job behind every task with options, and the first part of every future and timer.
 *
 * Its record holds the kind's struct, then the extras if any are set, then the argument's copy.
 * Making one has two steps. call_prepare does all that can fail, and call_launch cannot, so a
 * refused task is untouched and an accepted one is never lost.
 */
#ifndef FILCH_TASK_CALL_H
#define FILCH_TASK_CALL_H

#include <filch/task.h>

#include "base/sized.h"
#include "pool/pool.h"
#include "scheduler/frame.h"
#include "task/group.h"

/* The bits of a call's `traits`. */
enum {
    CALL_HAS_EXTRAS = 1 << 0,
    CALL_TAKES_ROOM = 1 << 1, /* under the queue limit, until it starts */
    CALL_IS_TIMED = 1 << 2,
    CALL_IS_PERIODIC = 1 << 3,
    CALL_HOLDS_GROUP = 1 << 4, /* others look at its group when it may have left it */
    CALL_HAS_BIG_ARG = 1 << 5, /* the copy has an allocation of its own */
    CALL_IS_UNCOUNTED = 1 << 6 /* no task: an algorithm that merely answers to the group */
};

#define FIRST_OPTIONS_SIZE SIZE_THROUGH(filch_task_options, done)

struct call {
    struct job job;
    filch_fn fn; /* of whatever type the kind casts it back to */
    void *arg;
    filch_group *group;
};

struct call_extras {
    void (*done)(void *arg, int status);
    void (*arg_drop)(void *copy);
    const char *name;
    int64_t due;
};

struct call_kind {
    struct job_kind job;
    size_t size;    /* a multiple of 16 */
    uint32_t holds; /* references that the maker keeps */
    bool ignores_limit;
    void (*invoke)(struct call *call);
    /* Tells whoever holds the call that it has ended; `done` has run. NULL if nobody can. */
    void (*end)(struct call *call, int status);
    /* Tells them that it has become claimable, after a full fence. NULL likewise. */
    void (*offered)(struct call *call);
};

#define CALL_KIND_SIZE(type) ((sizeof(type) + 15) / 16 * 16)
#define CALL_JOB_KIND(run)                                                                         \
    {                                                                                              \
        run, call_destroy, call_due, call_is_unwanted, call_fall_due                               \
    }

void call_run(struct job *job, struct worker *worker);
void call_destroy(struct job *job, struct worker *worker);
int64_t call_due(const struct job *job);
bool call_is_unwanted(const struct job *job);
void call_fall_due(struct job *job);

static inline const struct call_kind *call_kind(const struct call *call)
{
    return (const struct call_kind *)call->job.kind;
}

static inline struct scheduler *call_scheduler(const struct call *call)
{
    return scheduler_of(&call->job.record);
}

/* NULL if it has none. */
static inline struct call_extras *call_extras(const struct call *call)
{
    if (!(call->job.traits & CALL_HAS_EXTRAS))
        return NULL;
    return (struct call_extras *)(void *)((char *)call + call_kind(call)->size);
}

static inline void *call_tag(struct call *call)
{
    return call->group ? (void *)call->group : (void *)call;
}

/* The group of the task that the worker is in, if any. */
static inline filch_group *group_of_running_task(const struct worker *worker)
{
    const struct call *running = worker ? (const struct call *)frame_job(worker) : NULL;
    return running ? running->group : NULL;
}

static inline bool frame_is_in_task_of(const struct frame *frame, const filch_group *group)
{
    const struct call *call = (const struct call *)frame->job;
    return call && call->group == group && !(call->job.traits & CALL_IS_UNCOUNTED);
}

static inline bool group_counts_running_task(const filch_group *group, const struct worker *worker)
{
    return worker && worker->frame && frame_is_in_task_of(worker->frame, group);
}

static inline bool frames_hold_task_of(const struct frame *frame, const filch_group *group)
{
    while (frame && !frame_is_in_task_of(frame, group))
        frame = frame->outer;
    return frame != NULL;
}

/* Whether the thread, with its worker or NULL, is inside a task of the group, at any depth. A
 * `done` that runs in a cancelling call is inside too. */
static inline bool group_encloses(const filch_group *group, const struct worker *worker)
{
    return (worker && frames_hold_task_of(worker->frame, group)) ||
           frames_hold_task_of(this_thread.cancelling, group);
}

/* Likewise for one call. */
bool call_encloses(const struct call *call, const struct worker *worker);

/* Whether the future or timer of the call, or of a task on whose behalf it runs, was cancelled. */
static inline bool call_is_asked_to_stop(const struct call *call)
{
    for (; call; call = call->group ? call->group->sponsor : NULL)
        if (atomic_load_explicit(&call->job.stop, memory_order_relaxed))
            return true;
    return false;
}

static inline void call_report_done(struct call *call, int status)
{
    const struct call_extras *extras = call_extras(call);
    if (extras && extras->done)
        extras->done(call->arg, status);
}

/* A future or a timer, as opposed to a task that nobody can name. */
static inline bool call_has_handle(const struct call *call)
{
    return call_kind(call)->holds != 0;
}

static inline void call_watch_begin(const struct call *call, struct worker *worker, int status)
{
    if (is_traced(worker->scheduler))
        record_job(worker, status ? EVENT_CANCELLED : EVENT_TASK, &call->job, call->fn,
                   call_extras(call) ? call_extras(call)->name : NULL);
}

void call_drop_arg(struct call *call);

/* Cancels the call here and now, unless it has been claimed; then it is only asked to stop. */
bool call_cancel(struct call *call);
/* Queues a call that is in state `from`, taking over its place reference. False if it has been
 * cancelled. It must be counted, and its group held. */
bool call_offer(const struct caller *caller, struct call *call, void *from);
/* Hands a call to the timers, with a place reference. For a periodic call the caller keeps
 * another. */
void call_delay(struct call *call, void *state);

/* Reads the caller's options, and finds the pool that they imply. Returns 0 or -EINVAL. */
int call_read_options(filch_task_options *options, const filch_task_options *given, size_t size,
                      filch_pool **pool);

struct launch {
    struct caller caller;
    struct call *call;
};

struct call *call_create_with(const struct caller *caller, const struct call_kind *kind, void *arg,
                              const filch_task_options *options, int *error);

static inline struct call *call_allocate(const struct caller *caller, const struct call_kind *kind,
                                         size_t size)
{
    struct call *call =
        (struct call *)record_allocate(&caller->port->records, &caller->scheduler->records, size);
    if (unlikely(!call))
        return NULL;
    atomic_store_explicit(&call->job.record.claim, NULL, memory_order_relaxed);
    atomic_store_explicit(&call->job.record.refs, 2 + kind->holds, memory_order_relaxed);
    call->job.kind = &kind->job;
    call->job.rank = RANK_NORMAL;
    call->job.traits = 0;
    atomic_store_explicit(&call->job.stop, false, memory_order_relaxed);
    return call;
}

/* Enters the pool and makes a call, with no group yet. `options` are checked, or NULL. On success
 * call_launch or caller_leave must follow. */
FORCE_INLINE int call_prepare(struct launch *launch, filch_pool *pool, const struct call_kind *kind,
                              filch_fn fn, void *arg, const filch_task_options *options)
{
    struct thread *thread = thread_self();
    int error = pool_resolve(thread, &pool);
    if (unlikely(error) ||
        unlikely(error = caller_enter(&launch->caller, thread, &pool->scheduler)))
        return error;
    if (options || unlikely(caller_is_limited(&launch->caller))) {
        struct caller caller = launch->caller;
        int refusal = 0;
        launch->call = call_create_with(&caller, kind, arg, options, &refusal);
        error = refusal;
    } else if (likely(launch->call = call_allocate(&launch->caller, kind, kind->size))) {
        launch->call->arg = arg;
    } else {
        error = -ENOMEM;
    }
    if (unlikely(!launch->call)) {
        caller_leave(&launch->caller);
        return error ? error : -ENOMEM;
    }
    launch->call->fn = fn;
    launch->call->group = NULL;
    return 0;
}

static inline void call_note_queue(const struct caller *caller, const struct call *call)
{
    if (call->group && !caller_uses_deque(caller, (enum rank)call->job.rank) &&
        !atomic_load_explicit(&call->group->in_lanes, memory_order_relaxed))
        atomic_store_explicit(&call->group->in_lanes, true, memory_order_relaxed);
}

/* Accepts the call as a task of `group`, which may be NULL, and leaves the pool. */
FORCE_INLINE void call_launch(const struct launch *launch, filch_group *group)
{
    const struct caller *caller = &launch->caller;
    struct call *call = launch->call;
    call->group = group;
    caller_count(caller);
    if (group)
        group_enter(group, caller->worker, group_counts_running_task(group, caller->worker));

    if (unlikely(group &&
                 ((call->job.traits & CALL_IS_TIMED) || (group->limit && call_has_handle(call))))) {
        call->job.traits |= CALL_HOLDS_GROUP;
        record_ref(&group->record, 1);
    }

    if (unlikely(call->job.traits & CALL_IS_TIMED)) {
        call_delay(call, JOB_HELD);
    } else if (unlikely(group && group->limit)) {
        struct caller copy = *caller;
        job_set_state(&call->job, JOB_HELD);
        group_admit(group, &copy, &call->job);
    } else {
        void *tag = call_tag(call);
        call_note_queue(caller, call);
        watch_job(caller->scheduler, caller->port, EVENT_QUEUED, &call->job);
        job_set_state(&call->job, tag);
        caller_queue_job(caller, &call->job, tag);
    }
    caller_leave(caller);
}

extern const struct call_kind plain_call __attribute__((visibility("hidden")));

#endif
