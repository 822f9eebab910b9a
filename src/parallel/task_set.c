#include "parallel/task_set.h"

typedef struct {
    task_set *tasks;
    filch_fn first;
    void *arg;
    int error;
} launch;

void task_set_submit(const task_set *tasks, filch_fn fn, void *arg)
{
    int error = filch_group_submit(tasks->group, fn, arg);
    /* Only a pool that is discarding refuses its own tasks. */
    if (unlikely(error))
        task_set_fail(tasks, error == -ESHUTDOWN ? -ECANCELED : error);
}

/* Runs in the pool, so that the wait takes part in the work. */
static void launch_and_wait(filch_impl_stack *stack, filch_impl_slot *head, void *arg)
{
    (void)stack, (void)head;
    launch *self = arg;
    task_set *tasks = self->tasks;
    self->error = filch_group_create(tasks->pool, &tasks->group);
    if (self->error)
        return;
    task_set_submit(tasks, self->first, self->arg);
    self->error = filch_group_wait(tasks->group, FILCH_FOREVER);
    filch_group_destroy(tasks->group);
}

int task_set_run(task_set *tasks, scope *owner, filch_fn first, void *arg)
{
    tasks->pool = owner->pool;
    launch self = {tasks, first, arg, 0};
    int stopped = scope_run(owner, launch_and_wait, &self);
    return stopped && (self.error == 0 || self.error == -ECANCELED) ? stopped : self.error;
}
