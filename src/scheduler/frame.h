/* Frames: which job a thread is in, and on whose behalf a stolen fork runs.
 *
 * A fork does not record its job, which would cost every fork a store. Instead a job leaves its
 * name in the slot at which its forks begin, linked to the frame below, and a thief looks for the
 * innermost frame at or below the slot that it took. That frame cannot change before the join.
 */
#ifndef FILCH_SCHEDULER_FRAME_H
#define FILCH_SCHEDULER_FRAME_H

#include "scheduler/worker.h"

static inline void frame_push(struct worker *worker, struct frame *frame, struct job *job)
{
    filch_impl_slot *base = fork_stack_head(&worker->forks);
    frame->job = job;
    frame->outer = worker->frame;
    frame->role = FRAME_RUNS_JOB;
    frame->outer_fork_frame = atomic_load_explicit(&worker->fork_frame, memory_order_relaxed);
    frame->published = base == worker->forks.slots ? &worker->root_context
                                                   : (_Atomic(void *) *)&base->frame_context;
    frame->replaced = atomic_load_explicit(frame->published, memory_order_relaxed);
    /* It is published with the job's first fork. */
    atomic_store_explicit(frame->published, job, memory_order_relaxed);
    if (base != worker->forks.slots && base != frame->outer_fork_frame) {
        /* A thief may have come here through an earlier frame at this slot, so the link itself
         * publishes those below it; pairs with the acquire in frame_job_of_fork. */
        FILCH_IMPL_STORE(&base->outer_frame, frame->outer_fork_frame, RELEASE);
        /* Publishes the link; pairs with the acquire in frame_job_of_fork. */
        atomic_store_explicit(&worker->fork_frame, base, memory_order_release);
    }
    worker->frame = frame;
}

static inline void frame_pop(struct worker *worker, const struct frame *frame)
{
    /* Keeps the links published, as in frame_push. */
    atomic_store_explicit(&worker->fork_frame, frame->outer_fork_frame, memory_order_release);
    atomic_store_explicit(frame->published, frame->replaced, memory_order_relaxed);
    worker->frame = frame->outer;
}

static inline struct job *frame_job_of_fork(const struct worker *victim,
                                            const filch_impl_slot *stolen)
{
    /* These pair with the releases in frame_push and frame_pop. */
    filch_impl_slot *base = atomic_load_explicit(&victim->fork_frame, memory_order_acquire);
    while (base && base > stolen)
        base = FILCH_IMPL_LOAD(&base->outer_frame, ACQUIRE);
    return base ? FILCH_IMPL_LOAD(&base->frame_context, RELAXED)
                : atomic_load_explicit(&victim->root_context, memory_order_relaxed);
}

/* NULL in a plain task. */
static inline struct job *frame_job(const struct worker *worker)
{
    return worker->frame ? worker->frame->job : NULL;
}

#endif
