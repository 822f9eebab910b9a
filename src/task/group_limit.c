/* A limit on how many of a group's tasks run at once.
 *
 * A task needs one of the group's `vacancies` to be queued, and gives it back when it ends. Until
 * then it is OVER_LIMIT: it waits in the group's *line*, in order, and costs the pool nothing.
 *
 * One thread at a time, the *dispatcher*, moves tasks from the line to the pool:
 * 1. A thread adds a task to `arrivals`, or adds a vacancy, and then raises `events`.
 * 2. If that was not 0, there is a dispatcher already, and the thread leaves.
 * 3. Otherwise it is the dispatcher. It queues tasks while there are vacancies, and subtracts the
 *    events that it knew of before it began. If any are left, it goes round again.
 * So each event is followed by a dispatch, and no thread waits for another.
 *
 * A task that is cancelled in the line stays there. When half have been, that is an event too, and
 * the dispatcher takes them out.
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
    /* Acquires what the ended task wrote; pairs with the release in group_vacate. */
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
