#include "parallel/hand.h"

enum { PATIENCE = 1 * MICROSECOND };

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
            lent->newest = nullptr;
            return;
        }
        cpu_relax();
    }
}
