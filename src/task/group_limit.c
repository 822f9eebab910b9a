/* A limit on how many of a group's tasks run at once.
 *
 * Tasks over the limit wait in the group, in order, and cost the pool nothing. Each arrival,
 * vacancy and cancellation is an event. The thread that raises `events` from 0 becomes the
 * dispatcher and works until it has brought them back to 0; the others leave at once, so nobody
 * waits for anybody.
 */
#include "task/group.h"
#include "task/queueing.h"

static void offer_next(filch_group *group, const struct submitter *submitter)
{
    struct task *task = group->backlog;
    group->backlog = task->next;
    bool has_helper = atomic_load_explicit(&task->has_helper, memory_order_relaxed);
    if (!task_offer(submitter, task, TASK_OVER_LIMIT))
        return;
    atomic_fetch_sub_explicit(&group->vacancies, 1, memory_order_relaxed);
    /* Orders the vacancy before the mark; pairs with the fence in future_wait.c's step_into. */
    fence_after_rmw();
    if (!has_helper && atomic_load_explicit(&group->line_is_watched, memory_order_relaxed))
        call_for_helpers(submitter->scheduler);
}

/* Drops the cancelled tasks, and does so again when half of the rest have been cancelled. */
static void purge_backlog(filch_group *group)
{
    struct task **place = &group->backlog;
    int kept = 0;
    while (*place || (*place = task_list_take(&group->arrivals))) {
        struct task *task = *place;
        if (task_state(task) == TASK_OVER_LIMIT) {
            place = &task->next;
            kept += kept < INT32_MAX;
        } else {
            *place = task->next;
            task_release(task, nullptr, REF_PLACE);
        }
    }
    atomic_store_explicit(&group->cancellations_to_purge, kept / 2, memory_order_relaxed);
}

static void dispatch(filch_group *group, const struct submitter *submitter)
{
    /* Acquires what the task that left the vacancy wrote; pairs with the release in group_vacate.
     */
    while (atomic_load_explicit(&group->vacancies, memory_order_acquire) &&
           (group->backlog || (group->backlog = task_list_take(&group->arrivals)))) {
        annotate_acquire(&group->vacancies);
        offer_next(group, submitter);
    }
    if (atomic_load_explicit(&group->cancellations_to_purge, memory_order_relaxed) < 0)
        purge_backlog(group);
}

/* The caller keeps the group alive, since the tasks that it queues may finish meanwhile. */
static void note_event(filch_group *group, const struct submitter *submitter)
{
    /* Each change hands the event, and the backlog, to whichever thread dispatches next. */
    if (atomic_fetch_add_explicit(&group->events, 1, memory_order_acq_rel) != 0)
        return;
    for (size_t events = 1; events;) {
        dispatch(group, submitter);
        events = atomic_fetch_sub_explicit(&group->events, events, memory_order_acq_rel) - events;
    }
}

void group_admit(filch_group *group, const struct submitter *submitter, struct task *task)
{
    scope_retain(&group->scope);
    task_list_push(&group->arrivals, task);
    note_event(group, submitter);
    scope_release(&group->scope);
}

/* In these two, the task is still counted, which keeps the group alive. */

void group_vacate(filch_group *group, const struct submitter *submitter)
{
    annotate_release(&group->vacancies);
    /* Publishes what the task wrote; pairs with the acquire in dispatch. */
    atomic_fetch_add_explicit(&group->vacancies, 1, memory_order_release);
    note_event(group, submitter);
}

void group_note_cancelled(filch_group *group, const struct submitter *submitter)
{
    if (atomic_fetch_sub_explicit(&group->cancellations_to_purge, 1, memory_order_relaxed) <= 0)
        note_event(group, submitter);
}
