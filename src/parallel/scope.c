#include "parallel/scope.h"

typedef struct {
    scope *within;
    filch_impl_thunk thunk;
    void *arg;
} entry;

static void run_inside(filch_impl_stack *stack, filch_impl_slot *head, void *payload)
{
    const entry *start = payload;
    scope *self = start->within;
    struct worker *worker = self->group ? worker_here(&self->pool->scheduler) : NULL;

    /* A frame makes filch_cancelled, and the groups made inside, answer to the scope's group. */
    struct call mark;
    struct frame frame;
    if (worker) {
        mark = (struct call){.group = self->group};
        mark.job.traits = group_encloses(self->group, worker) ? 0 : CALL_IS_UNCOUNTED;
        frame_push(worker, &frame, &mark.job);
    }
    start->thunk(stack, head, start->arg);
    scope_status(self);
    if (worker) {
        frame_pop(worker, &frame);
        worker_repay(worker);
    }
}

int scope_run(scope *self, filch_impl_thunk thunk, void *arg)
{
    filch_impl_v1_run(self->pool, run_inside, &(entry){self, thunk, arg});
    return atomic_load_explicit(&self->stopped, memory_order_relaxed);
}
