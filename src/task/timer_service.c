/* The manager's side of the timers. */
#include "policy/threads.h"
#include "task/group.h"
#include "task/queueing.h"
#include "task/stopping.h"
#include "task/timers.h"

static struct timers *timers_of(struct scheduler *scheduler)
{
    return &task_pool_of(scheduler)->timers;
}

static bool is_listed_in_group(const struct task *task)
{
    return task->group && task->kind != KIND_DEADLINE;
}

static struct delay_links *links_of(const struct task *task)
{
    return (struct delay_links *)(void *)(task_extras(task) + 1);
}

static void fill_place(struct task **place, struct task *task)
{
    *place = task;
    if (task)
        links_of(task)->previous_next = place;
}

static void list_in_group(struct task *task)
{
    fill_place(&links_of(task)->next, task->group->delayed);
    fill_place(&task->group->delayed, task);
}

static void unlist_from_group(struct task *task)
{
    struct delay_links *links = links_of(task);
    if (links->previous_next)
        fill_place(links->previous_next, links->next);
    links->previous_next = nullptr;
}

static void queue_periodic_run(const struct submitter *manager, struct task *task)
{
    count_submitted(manager->scheduler, manager->producer);
    if (!task_offer(manager, task, TASK_DORMANT))
        uncount_submitted(manager->scheduler, manager->producer);
}

/* Takes over a place reference. */
static void end_delay(struct task *task)
{
    struct scheduler *scheduler = task_scheduler(task);
    struct submitter manager = {scheduler, nullptr, scheduler->common, scheduler_mode(scheduler)};
    void *state = task_state(task);
    if (task->kind == KIND_DEADLINE && task_claim(task, TASK_DORMANT)) {
        if (!group_status(task->group))
            group_fail(task->group, -FILCH_EEXPIRED);
        task_release(task, nullptr, REF_PLACE + REF_CLAIM);
    } else if (task->kind == KIND_PERIODIC && state == TASK_DORMANT) {
        queue_periodic_run(&manager, task);
    } else if (state == TASK_DELAYED && !(task->group && task->group->limit)) {
        task_offer(&manager, task, TASK_DELAYED);
    } else if (state == TASK_DELAYED && task_change_state(task, TASK_DELAYED, TASK_OVER_LIMIT)) {
        group_admit(task->group, &manager, task);
    } else {
        task_release(task, nullptr, REF_PLACE);
    }
}

/* Takes the task out of the manager's books. */
static void strike_off(struct task *task)
{
    atomic_fetch_sub_explicit(&timers_of(task_scheduler(task))->count, 1, memory_order_relaxed);
    if (!is_listed_in_group(task))
        return;
    unlist_from_group(task);
    atomic_fetch_sub_explicit(&task->group->delayed_count, 1, memory_order_relaxed);
}

static void fall_due(struct task *task)
{
    strike_off(task);
    end_delay(task);
}

static bool fall_due_if_unwanted(struct task *task)
{
    void *state = task_state(task);
    if ((state == TASK_DELAYED || state == TASK_DORMANT) &&
        (task->kind == KIND_DEADLINE || !task_is_unwanted(task, task_scheduler(task))))
        return false;
    fall_due(task);
    return true;
}

/* Moves a list into the heap. Returns when to try again with those that did not fit. */
static int64_t sort(struct scheduler *scheduler, struct task *list, int64_t now)
{
    struct timers *timers = timers_of(scheduler);
    int64_t earliest = FILCH_FOREVER;
    for (struct task *task = list, *next; task; task = next) {
        next = task->next;
        struct timer_entry entry = {task_extras(task)->due, task};
        if (is_listed_in_group(task)) {
            links_of(task)->previous_next = nullptr;
            group_subscribe(task->group);
        }
        if (fall_due_if_unwanted(task))
            continue;
        if (timer_heap_push(&timers->heap, &scheduler->blocks, entry)) {
            if (is_listed_in_group(task))
                list_in_group(task);
        } else if (entry.due <= now) {
            fall_due(task);
        } else {
            task->next = timers->unsorted;
            timers->unsorted = task;
            earliest = time_min(earliest, entry.due);
        }
    }
    return earliest;
}

static void answer_recalls(struct timers *timers, bool for_good)
{
    for (filch_group *group = timers_take_recalled(timers, for_good), *next; group; group = next) {
        next = group->next_recalled;
        /* Pairs with the exchange in timers_recall. */
        atomic_exchange_explicit(&group->is_recalled, false, memory_order_acq_rel);
        group_subscribe(group);
        for (struct task *task; (task = group->delayed) && group_status(group);) {
            unlist_from_group(task);
            atomic_fetch_add_explicit(&timers->cancelled, 1, memory_order_relaxed);
            task_retain(task, REF_PLACE);
            end_delay(task);
        }
        scope_release(&group->scope);
    }
}

static void purge(struct timers *timers, int64_t now)
{
    /* Pairs with the release in timers_note_cancelled. */
    atomic_exchange_explicit(&timers->cancelled, 0, memory_order_acquire);
    timer_heap_sweep(&timers->heap, fall_due_if_unwanted);
    timers->purged_at = now;
}

int64_t timers_service(struct scheduler *scheduler, int64_t now)
{
    struct timers *timers = timers_of(scheduler);
    answer_recalls(timers, false);
    /* Pairs with the release in timers_request_purge. */
    if (atomic_exchange_explicit(&timers->purge_is_requested, false, memory_order_acquire) ||
        (timers_are_mostly_cancelled(timers) && now >= timers->purged_at + TIMER_PURGE_INTERVAL))
        purge(timers, now);
    struct task *unsorted = timers->unsorted;
    timers->unsorted = nullptr;
    int64_t next = sort(scheduler, unsorted, now);
    while (timer_heap_earliest(&timers->heap) <= now)
        fall_due(timer_heap_pop(&timers->heap));

    next = time_min(next, timer_heap_earliest(&timers->heap));
    atomic_store_explicit(&timers->alarm, next, memory_order_relaxed);
    atomic_store_explicit(&timers->purge_is_planned, false, memory_order_relaxed);
    /* Orders those before the inbox; pairs with timers_add and timers_note_cancelled. */
    fence_full();
    struct task *arrivals = task_list_take(&timers->inbox);
    /* Orders their arrival before the test of whether they are wanted; pairs with the fence of a
     * canceller that came too early to find them. */
    fence_full();
    next = time_min(next, sort(scheduler, arrivals, now));
    next = time_min(next, timer_heap_earliest(&timers->heap));
    timer_heap_trim(&timers->heap, &scheduler->blocks);

    if (timers_are_mostly_cancelled(timers)) {
        atomic_store_explicit(&timers->purge_is_planned, true, memory_order_relaxed);
        next = time_min(next, timers->purged_at + TIMER_PURGE_INTERVAL);
    }
    /* An earlier alarm needs no fence: whoever saw the later one has woken the manager, or need
     * not. */
    atomic_store_explicit(&timers->alarm, next, memory_order_relaxed);
    return next;
}

void timers_destroy(struct scheduler *scheduler)
{
    struct timers *timers = timers_of(scheduler);
    answer_recalls(timers, true);
    task_list_release(task_list_take(&timers->inbox));
    task_list_release(timers->unsorted);
    for (size_t i = 0; i < timers->heap.count; i++) {
        strike_off(timers->heap.entries[i].task);
        task_release(timers->heap.entries[i].task, nullptr, REF_PLACE);
    }
    timer_heap_destroy(&timers->heap, &scheduler->blocks);
}
