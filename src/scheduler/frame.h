/* Frames: on whose behalf a thread is running.
 *
 * A thread pushes a frame for each task with a record, stolen fork and fork-join that it enters, in
 * whichever pool. A frame that names the task, group and pool whose cancellation stops its work is
 * a *home*. Any other borrows a home: a stolen fork has that of the frame in which it was forked,
 * which outlives it, since that frame must join it.
 *
 * So a thief must find the frame of the fork that it took. A fork does not record its frame, which
 * would cost every fork a store. Instead:
 * 1. A new frame writes its address into the slot of the fork stack that its first fork will use.
 * 2. It links that slot to the next one below that holds a frame, and makes it the worker's newest.
 * 3. A thief follows the links down from the newest, to the first slot at or below the one it took.
 * The owner may push and pop frames meanwhile, but only above the stolen slot, which it has yet to
 * join. Those lead down to the same frame, and the thief only passes through their slots.
 */
#ifndef FILCH_SCHEDULER_FRAME_H
#define FILCH_SCHEDULER_FRAME_H

#include "platform/float_mode.h"
#include "scheduler/thread.h"

enum frame_role {
    FRAME_BASE, /* a worker's, under all its tasks; plain tasks push none of their own */
    FRAME_TASK,
    FRAME_TASK_DONE, /* the task's `done` is running, and its name may be gone */
    FRAME_FORK_JOIN,
    FRAME_ALGORITHM,
    FRAME_STOLEN_FORK
};

struct frame {
    struct frame *outer, *home;
    enum frame_role role;
    _Atomic(uint32_t) float_mode; /* of its forks */
    uintptr_t code;               /* for dumps: the function of a stolen fork or an algorithm */
    const char *name;             /* of an algorithm; it may be NULL */

    /* What frame_pop puts back. */
    filch_impl_slot *first_slot, *outer_frame_slot;
    void *replaced;

    /* Only in a home; task/scope.h gives them meaning. */
    struct scheduler *scheduler;
    struct task *task;
    filch_group *group;
    struct frame *origin;
    struct scope *own_link;
    _Atomic(struct scope *) shared_link;
};

static inline void frame_make_home(struct frame *frame, struct scheduler *scheduler,
                                   struct task *task, filch_group *group, struct frame *origin)
{
    frame->home = frame;
    frame->scheduler = scheduler;
    frame->task = task;
    frame->group = group;
    frame->origin = origin;
    frame->own_link = nullptr;
    atomic_init(&frame->shared_link, nullptr);
}

static inline struct frame *thread_home(const struct thread *thread)
{
    return thread->frame ? thread->frame->home : nullptr;
}

static inline _Atomic(void *) *frame_place(struct worker *worker, filch_impl_slot *slot)
{
    /* The slots may be attached while a frame at the root is there. */
    return !slot || slot == worker->forks.slots ? &worker->root_frame
                                                : (_Atomic(void *) *)&slot->frame_context;
}

/* The frame has its home. `worker` is the thread's innermost, or NULL if no thief can come. */
static inline void frame_push(struct thread *thread, struct worker *worker, struct frame *frame,
                              enum frame_role role, uint32_t mode)
{
    frame->role = role;
    atomic_init(&frame->float_mode, mode);
    frame->outer = thread->frame;
    thread->frame = frame;
    filch_impl_slot *slot = frame->first_slot = worker ? fork_stack_head(&worker->forks) : nullptr;
    if (!worker)
        return;
    _Atomic(void *) *place = frame_place(worker, slot);
    frame->outer_frame_slot =
        atomic_load_explicit(&worker->newest_frame_slot, memory_order_relaxed);
    frame->replaced = atomic_load_explicit(place, memory_order_relaxed);
    /* It is published with the frame's first fork. */
    atomic_store_explicit(place, frame, memory_order_relaxed);
    if (slot != worker->forks.slots && slot != frame->outer_frame_slot) {
        /* A thief may have come here through an earlier frame at this slot, so the link itself
         * publishes those below it; pairs with the acquire in frame_of_fork. */
        FILCH_IMPL_STORE(&slot->outer_frame, frame->outer_frame_slot, RELEASE);
        /* Publishes the link; pairs with the acquire in frame_of_fork. */
        atomic_store_explicit(&worker->newest_frame_slot, slot, memory_order_release);
    }
}

/* Call when the program's code has returned. */
static inline void frame_require_innermost(const struct thread *thread, const struct frame *frame)
{
    if (unlikely(thread->frame != frame))
        filch_impl_v2_interleaved();
}

static inline void frame_pop(struct thread *thread, struct worker *worker,
                             const struct frame *frame)
{
    frame_require_innermost(thread, frame);
    thread->frame = frame->outer;
    if (!worker)
        return;
    /* Keeps the links published, as in frame_push. */
    atomic_store_explicit(&worker->newest_frame_slot, frame->outer_frame_slot,
                          memory_order_release);
    atomic_store_explicit(frame_place(worker, frame->first_slot), frame->replaced,
                          memory_order_relaxed);
}

static inline const struct frame *frame_of_fork(const struct worker *victim,
                                                const filch_impl_slot *stolen)
{
    /* These pair with the releases in frame_push and frame_pop. */
    filch_impl_slot *slot = atomic_load_explicit(&victim->newest_frame_slot, memory_order_acquire);
    while (slot && slot > stolen)
        slot = FILCH_IMPL_LOAD(&slot->outer_frame, ACQUIRE);
    return slot ? FILCH_IMPL_LOAD(&slot->frame_context, RELAXED)
                : atomic_load_explicit(&victim->root_frame, memory_order_relaxed);
}

#endif
