#include "scheduler/wait.h"

#include "scheduler/notify.h"
#include "scheduler/permit.h"
#include "scheduler/registry.h"

bool wait_spinning(const struct wait *wait)
{
    struct thread *thread = thread_self();
    int64_t now = clock_now();
    int64_t budget = spin_budget(&thread->spin, scheduler_spin_ns(wait->scheduler));
    /* An outsider is one thread more than the pool has planned for. */
    struct spin spin = {wait->scheduler, now, time_min(wait->deadline, now + budget),
                        thread->context ? FILCH_FOREVER : now};
    while (spin_again(&spin))
        if (wait->is_over(wait->context))
            return thread->spin.paid = true;
    return false;
}

static void add_nodes(const struct wait *wait, struct waiter *waiter, struct wait_node nodes[2])
{
    waiter_begin(waiter);
    waiter_add(waiter, &nodes[0], wait->key);
    if (wait->other_key)
        waiter_add(waiter, &nodes[1], wait->other_key);
    for (struct context *at = this_thread.context; at && wait->is_helper; at = at->outer)
        waiter_add(waiter, &at->helper_node, helpers_key(at->scheduler));
}

/* Returns the producer through which the pool sees an outsider wait; NULL for anyone else. */
static struct producer *begin_blocking(struct thread *thread, const struct wait *wait)
{
    yield_permits(thread, wait->kind, wait->object);
    struct producer *outsider = worker_of_thread(thread, wait->scheduler)
                                    ? nullptr
                                    : producer_of_thread(thread, wait->scheduler);
    if (outsider)
        wait_status_set(&outsider->wait, wait->kind, wait->object);
    return outsider;
}

bool wait_sleeping(const struct wait *wait)
{
    struct thread *thread = thread_self();
    struct producer *outsider = nullptr;
    int64_t began = clock_now();
    bool is_over = false, in_time = true, is_blocking = false;
    while (!is_over && in_time) {
        struct waiter waiter;
        struct wait_node nodes[2];
        add_nodes(wait, &waiter, nodes);
        is_over = wait->is_over(wait->context);
        if (!is_over && !is_blocking && wait->kind != WAIT_NONE) {
            outsider = begin_blocking(thread, wait);
            is_blocking = true;
        }
        in_time = is_over || waiter_sleep(&waiter, wait->deadline);
        waiter_end(&waiter);
        is_over = is_over || wait->is_over(wait->context);
    }
    if (outsider)
        wait_status_set(&outsider->wait, WAIT_NONE, nullptr);
    if (is_blocking)
        resume_permits(thread);
    spin_note_sleep(&thread->spin, clock_now() - began);
    return is_over;
}
