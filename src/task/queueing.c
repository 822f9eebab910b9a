#include "task/queueing.h"

#include "task/future.h"

void extent_note_slowly(filch_group *group, struct extent *extent, void *queue, int64_t position,
                        unsigned scattered)
{
    void *none = nullptr;
    if (atomic_compare_exchange_strong_explicit(&extent->queue, &none, queue, memory_order_relaxed,
                                                memory_order_relaxed))
        atomic_store_explicit(&extent->from, position, memory_order_relaxed);
    else
        atomic_fetch_or_explicit(&group->scattered, (uint8_t)scattered, memory_order_relaxed);
}

void call_for_helpers(struct scheduler *scheduler)
{
    if (!may_leave_work(scheduler))
        wake_all(helpers_key(scheduler));
}

static void mailbox_post(struct scheduler *scheduler, struct task *task, enum priority priority)
{
    task_list_push(&scheduler->mailbox, task);
    notice_post(scheduler, NOTICE_MAILBOX | (priority == PRIORITY_HIGH ? NOTICE_HIGH : 0));
    /* Orders the task before the idle word and the waiters; pairs with their fences. */
    fence_full();
    if (idle_needs_notifying(idle_read(&scheduler->idle)))
        producer_note_signals(scheduler, scheduler->common);
    notify_workers(scheduler);
}

/* The way by which a task is about to be queued. */
struct route {
    enum priority priority;
    bool has_room; /* if not, it goes to the mailbox */
};

static struct route prepare_route(const struct submitter *submitter, const struct task *task,
                                  bool group_was_empty)
{
    /* A timer that falls due is urgent, unless the program has said otherwise. */
    bool is_due = (task->traits & TASK_IS_TIMED) && task->priority == PRIORITY_NORMAL;
    struct route route = {is_due ? PRIORITY_HIGH : (enum priority)task->priority, false};
    filch_group *group = task->group;
    if (submitter_uses_deque(submitter, route.priority)) {
        struct deque *deque = &submitter->worker->deque;
        route.has_room = make_room_in_deque(submitter->worker);
        if (group && route.has_room)
            extent_note(group, &group->in_deque, deque, deque_end(deque), group_was_empty,
                        SCATTERED_IN_DEQUES);
    } else if (submitter->producer) {
        const struct lane_writer *writer = &submitter->producer->writers[route.priority];
        route.has_room =
            make_room_in_lane(submitter->scheduler, submitter->producer, route.priority);
        if (group && route.has_room && !writer->lane->shared)
            group_note_lane(group, writer, route.priority, group_was_empty);
    }
    if (group && !route.has_room)
        atomic_fetch_or_explicit(&group->scattered,
                                 (uint8_t)(1U << route.priority | 1U << task->priority),
                                 memory_order_relaxed);
    return route;
}

static void follow_route(const struct submitter *submitter, struct route route, struct entry entry)
{
    struct scheduler *scheduler = submitter->scheduler;
    bool is_queued = route.has_room;
    if (is_queued && submitter_uses_deque(submitter, route.priority))
        deque_put(&submitter->worker->deque, entry);
    else if (is_queued)
        is_queued =
            lane_push(&submitter->producer->writers[route.priority], &scheduler->blocks, entry);

    if (is_queued && route.priority == PRIORITY_HIGH)
        notice_post(scheduler, NOTICE_HIGH);
    if (is_queued)
        submitter_notify(submitter, route.priority);
    else
        mailbox_post(scheduler, entry_task(entry), route.priority);
    if (route.priority == PRIORITY_HIGH)
        notify_urgent(scheduler);
    wake_all(entry.arg);
}

void task_queue_slowly(struct submitter submitter, struct task *task, bool group_was_empty)
{
    struct entry entry = entry_of_task(task, task_tag(task));
    struct route route = prepare_route(&submitter, task, group_was_empty);
    record_entry_event(submitter.scheduler, submitter.producer, EVENT_QUEUED, entry);
    task_set_state(task, entry.arg);
    follow_route(&submitter, route, entry);
}

bool task_offer(const struct submitter *submitter, struct task *task, void *from)
{
    struct scheduler *scheduler = submitter->scheduler;
    struct entry entry = entry_of_task(task, task_tag(task));
    struct route route = prepare_route(submitter, task, false);
    record_entry_event(scheduler, submitter->producer, EVENT_QUEUED, entry);
    if (!task_change_state(
            task, from, task->kind == KIND_PERIODIC && !route.has_room ? TASK_MAILED : entry.arg)) {
        record_entry_event(scheduler, submitter->producer, EVENT_WITHDRAWN, entry);
        task_release(task, submitter->worker, REF_PLACE);
        return false;
    }
    /* Orders the state before `round`; pairs with the fence in future_wait.c's step_into. */
    fence_after_rmw();
    bool is_future = task_is_future(task);
    bool is_watched =
        is_future && atomic_load_explicit(&((filch_future *)task)->round, memory_order_relaxed);
    is_watched |= from == TASK_DELAYED && task->group &&
                  atomic_load_explicit(&task->group->line_is_watched, memory_order_relaxed);
    follow_route(submitter, route, entry);
    /* The task may be gone by now, and is only a key. */
    if (is_future && entry.arg != task)
        wake_all(task);
    if (is_watched)
        call_for_helpers(scheduler);
    return true;
}

/* Puts a task from the mailbox into the worker's lane. False if there is no memory. */
static bool deliver(struct worker *worker, struct task *task, struct entry entry)
{
    struct scheduler *scheduler = worker->scheduler;
    struct submitter submitter = submitter_unchecked(scheduler, worker);
    enum priority priority = (enum priority)task->priority;
    if (!lane_push(&worker->producer->writers[priority], &scheduler->blocks, entry))
        return false;
    if (priority == PRIORITY_HIGH)
        notice_post(scheduler, NOTICE_HIGH);
    submitter_notify(&submitter, priority);
    return true;
}

bool mailbox_deliver(struct worker *worker, const void *tag, struct entry *taken)
{
    struct scheduler *scheduler = worker->scheduler;
    bool took = false;
    for (struct task *task = task_list_take(&scheduler->mailbox), *next; task; task = next) {
        next = task->next;
        struct entry entry = entry_of_task(task, task_state(task));
        bool was_mailed = entry.arg == TASK_MAILED;
        if (was_mailed)
            entry.arg = task_change_state(task, TASK_MAILED, task) ? task : nullptr;
        if (!entry.arg) {
            task_release(task, worker, REF_PLACE);
        } else if (deliver(worker, task, entry)) {
            /* A waiter may have looked while the task was in no queue. */
            wake_all(entry.arg);
        } else if (!took && (!tag || tag == entry.arg)) {
            *taken = entry;
            took = true;
        } else {
            mailbox_return(scheduler, entry);
        }
    }
    return took;
}

void mailbox_return(struct scheduler *scheduler, struct entry entry)
{
    struct task *task = entry_task(entry);
    if (task->kind == KIND_PERIODIC && !task_change_state(task, task, TASK_MAILED)) {
        task_release(task, nullptr, REF_PLACE);
        return;
    }
    mailbox_post(scheduler, task, (enum priority)task->priority);
    wake_all(entry.arg);
}
