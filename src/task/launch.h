/* Making a task has two steps. task_prepare does all that can fail, and task_launch cannot, so a
 * refused task is untouched and an accepted one is never lost.
 */
#ifndef FILCH_TASK_LAUNCH_H
#define FILCH_TASK_LAUNCH_H

#include <string.h>

#include "task/future.h"
#include "task/queueing.h"
#include "task/timers.h"

struct launch {
    struct submitter submitter;
    struct task *task;
};

/* What task_prepare is asked for. */
struct task_request {
    enum task_kind kind;
    size_t size; /* of the kind's struct */
    filch_fn fn;
    void *arg;
    filch_group *group;
    const filch_task_options *options; /* checked, or NULL */
};

/* NULL, with `*error`, if it is refused. */
struct task *task_create_slowly(const struct submitter *submitter,
                                const struct task_request *request, int *error);

/* Enters the pool and makes a task. On success task_launch or submitter_leave must follow. */
FORCE_INLINE int task_prepare(struct launch *launch, struct thread *thread,
                              struct scheduler *scheduler, struct task_request request)
{
    struct submitter *submitter = &launch->submitter;
    int error = submitter_enter(submitter, thread, scheduler);
    if (unlikely(error))
        return error;
    request.size = task_aligned(request.size);
    if (request.options || unlikely(submitter_is_limited(submitter)) ||
        (request.group && !submitter->worker && unlikely(request.group->room.limit))) {
        /* Copies, so that the originals can stay in registers. */
        struct submitter entered = *submitter;
        struct task_request copy = request;
        int refusal = 0;
        launch->task = task_create_slowly(&entered, &copy, &refusal);
        error = refusal;
    } else if (likely(launch->task = task_allocate(scheduler, submitter->producer, request.kind,
                                                   request.size, request.size))) {
        launch->task->arg = request.arg;
    }
    if (unlikely(!launch->task)) {
        submitter_leave(submitter);
        return error ? error : -ENOMEM;
    }
    launch->task->fn = request.fn;
    launch->task->group = request.group;
    return 0;
}

/* Gives back the places under queue limits that those traits stand for. */
void give_room(struct scheduler *scheduler, filch_group *group, unsigned traits);

void task_hold_back(struct submitter submitter, struct task *task);

/* Accepts the task, and leaves the pool. */
FORCE_INLINE void task_launch(const struct launch *launch)
{
    const struct submitter *submitter = &launch->submitter;
    struct task *task = launch->task;
    filch_group *group = task->group;
    count_submitted(submitter->scheduler, submitter->producer);
    bool group_was_empty = group && group_enter(group, submitter->worker);
    if (unlikely((task->traits & TASK_IS_TIMED) || (group && group->limit)))
        task_hold_back(*submitter, task);
    else
        task_queue(submitter, task, group_was_empty);
    submitter_leave(submitter);
}

FORCE_INLINE bool task_launch_bare(struct submitter submitter, struct task_request request,
                                   filch_future **future)
{
    size_t size = task_aligned(request.size);
    assume(submitter.producer);
    struct task *task =
        submitter_has_room(&submitter) && record_is_in_stock(&submitter.producer->records, size)
            ? task_allocate(submitter.scheduler, submitter.producer, request.kind, size, size)
            : nullptr;
    if (unlikely(!task))
        return false;
    task->fn = request.fn;
    task->arg = request.arg;
    task->group = request.group;
    if (future)
        *future = future_init(task);
    count_submitted_by(submitter.producer);
    task_put(&submitter, task, request.group,
             request.group && group_enter(request.group, submitter.worker));
    return true;
}

/* Both steps in one, for a task with no option but its group, where all that it needs is at hand.
 * False says only that the two steps are needed. `future` is NULL for a call. */
FORCE_INLINE bool task_launch_quickly(struct thread *thread, struct scheduler *scheduler,
                                      struct task_request request, filch_future **future)
{
    if (annotations_are_needed() || (request.group && unlikely(request.group->limit)))
        return false;
    if (thread->context) {
        struct worker *worker = usual_worker(thread, scheduler);
        return worker &&
               task_launch_bare((struct submitter){scheduler, worker, worker->producer, 0}, request,
                                future);
    }
    struct producer *producer = producer_at_hand(thread, scheduler);
    if (unlikely(!producer || (request.group && request.group->room.limit)))
        return false;
    bool has_launched =
        mode_is_usual(producer_enter(scheduler, producer)) &&
        task_launch_bare((struct submitter){scheduler, nullptr, producer, 0}, request, future);
    producer_leave(producer);
    return has_launched;
}

/* For a submitter that has entered the group's pool. NULL if there is no memory. */
filch_group *group_create(const struct submitter *submitter, struct thread *thread,
                          const filch_group_options *options);

/* It takes over a reference to the parent. A deque that its maker will fill is known from the
 * start. */
FORCE_INLINE void group_init(filch_group *group, struct scope *parent, struct worker *worker)
{
    scope_init(&group->scope, parent, 1);
    /* In pieces, which compile to plain stores. */
    memset(&group->limit, 0, offsetof(filch_group, pending) - offsetof(filch_group, limit));
    memset((void *)&group->pending, 0, CACHE_LINE);
    memset((char *)&group->pending + CACHE_LINE, 0,
           sizeof *group - offsetof(filch_group, pending) - CACHE_LINE);
    if (worker) {
        atomic_init(&group->in_deque.queue, &worker->deque);
        atomic_init(&group->in_deque.from, INT64_MAX);
    }
}

/* The short way of group_create, with no options. NULL says only that the long one is needed. */
FORCE_INLINE filch_group *group_create_quickly(struct thread *thread, struct scheduler *scheduler)
{
    struct worker *worker = usual_worker(thread, scheduler);
    struct scope *parent;
    if (!worker || !record_is_in_stock(&worker->producer->records, sizeof(filch_group)) ||
        !scope_for_new_group_quickly(thread, worker, &parent))
        return nullptr;
    filch_group *group = (filch_group *)record_allocate(&worker->producer->records,
                                                        &scheduler->records, sizeof *group);
    assume(group);
    group_init(group, parent, worker);
    return group;
}

#endif
