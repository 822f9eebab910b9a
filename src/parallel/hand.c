#include "parallel/hand.h"

#include "scheduler/forks.h"

enum { PATIENCE = 1 * MICROSECOND };

static void do_nothing(filch_impl_stack *stack, filch_impl_slot *head, void *payload)
{
    (void)stack, (void)head, (void)payload;
}

filch_impl_stack *hand_lay_decoy(const task_set *tasks)
{
    struct worker *worker = worker_here(&tasks->pool->scheduler);
    if (!worker->forks.slots)
        forks_call(worker, do_nothing, NULL); /* reserves them */
    if (!worker->forks.slots)
        return NULL;
    filch_impl_push(&worker->forks.fast, fork_stack_head(&worker->forks), do_nothing);
    return &worker->forks.fast;
}

void hand_submit_all(const task_set *tasks, step *newest)
{
    for (step *older; newest; newest = older) {
        older = newest->older;
        task_set_submit(tasks, tasks->task, newest);
    }
}

void hand_borrow(filch_impl_stack *stack, filch_impl_slot *head, void *payload)
{
    (void)stack, (void)head;
    loan *lent = payload;
    int64_t deadline = clock_now() + PATIENCE;
    while (!atomic_load_explicit(&lent->wanted_back, memory_order_relaxed)) {
        if (clock_now() >= deadline) {
            hand_submit_all(lent->tasks, lent->newest);
            lent->newest = NULL;
            return;
        }
        cpu_relax();
    }
}
