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
    if (likely(!error))
        return;
    /* A discard cancels the run. A drain refuses only a run that never got into the pool. */
    bool is_discarded = scheduler_mode(&tasks->pool->scheduler) & MODE_DISCARDING;
    task_set_fail(tasks, error == -ESHUTDOWN && is_discarded ? -ECANCELED : error);
}

/* Steps that are shared between CPUs miss the cache, and look slower than they are. So a few quick
 * ones outweigh many that are a little slow. An update that is lost does no harm. */
void task_set_note_time(task_set *tasks, uint64_t ticks)
{
    enum { FOR_QUICK = 3, FOR_SLOW = -1, FOR_VERY_SLOW = -9, VERY = 8 };
    uint64_t limit = ticks_per_microsecond() * tasks->quick_ns / 1000;
    int before = atomic_load_explicit(&tasks->quickness, memory_order_relaxed);
    int after = before + (ticks < limit          ? FOR_QUICK
                          : ticks < VERY * limit ? FOR_SLOW
                                                 : FOR_VERY_SLOW);
    after = after < 0 ? 0 : after > QUICKNESS_MOST ? QUICKNESS_MOST : after;
    if (after != before)
        atomic_store_explicit(&tasks->quickness, after, memory_order_relaxed);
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
    const struct worker *worker = worker_here(&tasks->pool->scheduler);
    tasks->group->sponsor = worker ? (const struct call *)frame_job(worker) : NULL;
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
