/* How a task of a graph or pipeline takes step after step, and offers those it cannot take at once.
 *
 * An offer is a new task, unless steps are quicker than moving one to another CPU. Then it stays in
 * the task's private *ready list*. Any step may yet turn out slow, so while one runs the list is
 * lent out as a fork. A thief that sees the step last turns the list into tasks.
 *
 * The loan is an ordinary fork. Since it keeps coming back, the fork stack keeps it private, and so
 * cheap; and a thief that takes it in vain backs off as after any unprofitable steal.
 */
#ifndef FILCH_PARALLEL_READY_LIST_H
#define FILCH_PARALLEL_READY_LIST_H

#include "parallel/task_set.h"

/* The first member of whatever stands for a step. */
typedef struct step {
    struct step *older; /* in the list that holds it */
} step;

typedef struct {
    task_set *tasks;
    step *newest;
    filch_impl_stack *stack; /* NULL if there is no memory for one */
    filch_impl_slot *slot;   /* for the loan */
} ready_list;

typedef struct __attribute__((may_alias)) {
    const task_set *tasks;
    step *newest;              /* a thief that takes the steps leaves NULL */
    _Atomic(bool) wanted_back; /* only advice: the join settles who has them */
} loan;

void ready_list_submit_all(const task_set *tasks, step *newest);
void ready_list_borrow(filch_impl_stack *stack, filch_impl_slot *head, void *payload);

FILCH_IMPL_INLINE void ready_list_offer(ready_list *own, step *ready)
{
    if (task_set_is_quick(own->tasks)) {
        ready->older = own->newest;
        own->newest = ready;
    } else {
        task_set_submit(own->tasks, own->tasks->task, ready);
    }
}

/* Call this before the user's code, and ready_list_take_back after it. */
FILCH_IMPL_INLINE void ready_list_lend(ready_list *own)
{
    if (!own->newest)
        return;
    if (unlikely(!own->stack || !task_set_is_quick(own->tasks))) {
        ready_list_submit_all(own->tasks, own->newest);
        own->newest = nullptr;
        return;
    }
    loan *lent = (void *)own->slot->payload;
    lent->tasks = own->tasks;
    lent->newest = own->newest;
    atomic_store_explicit(&lent->wanted_back, false, memory_order_relaxed);
    filch_impl_push(own->stack, own->slot, ready_list_borrow);
}

FILCH_IMPL_INLINE void ready_list_take_back(ready_list *own)
{
    if (!own->newest)
        return;
    loan *lent = (void *)own->slot->payload;
    atomic_store_explicit(&lent->wanted_back, true, memory_order_relaxed);
    if (!filch_impl_pop_checked(own->stack, own->slot))
        own->newest = lent->newest;
}

/* Takes `next`, and each step that `take` returns or offers, until none is left or the run stops.
 */
FILCH_IMPL_INLINE void ready_list_work(task_set *tasks, step *next,
                                       step *(*take)(ready_list *own, step *next))
{
    filch_impl_stack *stack = task_fork_stack();
    ready_list own = {tasks, nullptr, stack,
                      stack ? FILCH_IMPL_LOAD(&stack->head, RELAXED) : nullptr};
    while (next && !task_set_stopped(tasks)) {
        next = take(&own, next);
        if (!next && own.newest) {
            next = own.newest;
            own.newest = next->older;
        }
    }
}

#endif
