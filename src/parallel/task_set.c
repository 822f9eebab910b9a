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
    /* A discard has stopped the run already. A drain refuses only one that never got in. */
    if (unlikely(error) && !task_set_stopped(tasks))
        task_set_fail(tasks, error);
}

int task_set_open(struct algorithm *owner, filch_pool *pool, filch_group *group, const char *name)
{
    int error = algorithm_open(owner, pool, (struct algorithm_options){group, !group, name, 0});
    return error ? error : algorithm_require_pool(owner);
}

/* An update that is lost does no harm. */
void task_set_note_time(task_set *tasks, uint64_t ticks)
{
    int before = atomic_load_explicit(&tasks->quickness, memory_order_relaxed);
    int after = quickness_after(before, ticks, ticks_per_microsecond() * tasks->quick_ns / 1000);
    if (after != before)
        atomic_store_explicit(&tasks->quickness, after, memory_order_relaxed);
}

/* Runs in the pool, so that the wait takes part in the work. */
static void launch_and_wait(filch_impl_stack *stack, filch_impl_slot *head, void *arg)
{
    (void)stack, (void)head;
    launch *self = arg;
    task_set *tasks = self->tasks;
    self->error = algorithm_create_group(tasks->owner, &tasks->group);
    if (self->error)
        return;
    task_set_submit(tasks, self->first, self->arg);
    self->error = filch_group_wait(tasks->group, FILCH_FOREVER);
    filch_group_destroy(tasks->group);
}

int task_set_run(task_set *tasks, struct algorithm *owner, filch_fn first, void *arg)
{
    tasks->owner = owner;
    launch self = {tasks, first, arg, 0};
    int stopped = algorithm_run(owner, launch_and_wait, &self);
    return stopped && (self.error == 0 || self.error == -ECANCELED) ? stopped : self.error;
}
