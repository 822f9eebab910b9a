/* A limit on how many of a group's tasks run at once.
 *
 * Tasks over the limit wait in the group, in order, and cost the pool nothing. Each arrival and
 * each vacancy is an event. The thread that raises `events` from 0 becomes the dispatcher and works
 * until it has brought them back to 0; the others leave at once, so nobody waits for anybody.
 */
#include "task/future.h"

static void dispatch(filch_group *group, const struct caller *caller)
{
    /* Acquires what the task that left the vacancy wrote; pairs with the release in group_vacate.
     */
    while (atomic_load_explicit(&group->vacancies, memory_order_acquire) &&
           (group->backlog || (group->backlog = job_list_take(&group->arrivals)))) {
        annotate_acquire(&group->vacancies);
        struct job *job = group->backlog;
        group->backlog = job->next;
        if (!call_offer(caller, (struct call *)job, JOB_HELD))
            continue;
        atomic_fetch_sub_explicit(&group->vacancies, 1, memory_order_relaxed);
        /* Orders the vacancy before the mark; pairs with the fence in future_wait.c's step_into. */
        fence_after_rmw();
        if (atomic_load_explicit(&group->line_is_watched, memory_order_relaxed))
            lot_signal(&broad_wait_key);
    }
}

/* The caller has a reference, because the tasks that it queues may finish, and the
 * group with them. */
static void note_event(filch_group *group, const struct caller *caller)
{
    /* Each change hands the event, and the backlog, to whichever thread dispatches next. */
    if (atomic_fetch_add_explicit(&group->events, 1, memory_order_acq_rel) != 0)
        return;
    for (size_t events = 1; events;) {
        dispatch(group, caller);
        events = atomic_fetch_sub_explicit(&group->events, events, memory_order_acq_rel) - events;
    }
}

void group_admit(filch_group *group, const struct caller *caller, struct job *job)
{
    record_ref(&group->record, 1);
    job_list_push(&group->arrivals, job);
    note_event(group, caller);
    group_release(group, caller->worker);
}

/* The task that calls this is still counted, which keeps the group alive. */
void group_vacate(filch_group *group, const struct caller *caller)
{
    annotate_release(&group->vacancies);
    atomic_fetch_add_explicit(&group->vacancies, 1, memory_order_release);
    note_event(group, caller);
}
