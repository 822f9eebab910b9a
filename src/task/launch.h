/* Making a task has two steps. task_prepare does all that can fail, and task_launch cannot, so a
 * refused task is untouched and an accepted one is never lost.
 */
#ifndef FILCH_TASK_LAUNCH_H
#define FILCH_TASK_LAUNCH_H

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

/* For a submitter that has entered the group's pool. NULL if there is no memory. */
filch_group *group_create(const struct submitter *submitter, struct thread *thread,
                          const filch_group_options *options);

#endif
