#include "parallel/ready_list.h"

void ready_list_submit_all(const task_set *tasks, step *newest)
{
    for (step *older; newest; newest = older) {
        older = newest->older;
        task_set_submit(tasks, tasks->task, newest);
    }
}

void ready_list_borrow(filch_impl_stack *stack, filch_impl_slot *head, void *payload)
{
    (void)stack, (void)head;
    loan *lent = payload;
    int64_t deadline = clock_now() + LOAN_PATIENCE;
    while (!atomic_load_explicit(&lent->wanted_back, memory_order_relaxed)) {
        if (clock_now() >= deadline) {
            ready_list_submit_all(lent->tasks, lent->newest);
            lent->newest = nullptr;
            return;
        }
        cpu_relax();
    }
}
