#include "task/timers.h"

#include "policy/threads.h"
#include "scheduler/notify.h"
#include "task/group.h"

#define NO_MORE_RECALLS ((filch_group *)1)

void timers_init(struct timers *timers)
{
    atomic_init(&timers->alarm, FILCH_FOREVER);
}

void timers_add(struct task *task, void *state)
{
    struct scheduler *scheduler = task_scheduler(task);
    struct timers *timers = &task_pool_of(scheduler)->timers;
    int64_t due = task_extras(task)->due;
    filch_group *group = task->kind == KIND_DEADLINE ? nullptr : task->group;
    /* The task may have ended before this returns. */
    bool looks_again = group || task->kind == KIND_PERIODIC;
    if (looks_again)
        task_retain(task, REF_PLACE);
    if (group)
        atomic_fetch_add_explicit(&group->delayed_count, 1, memory_order_relaxed);
    size_t count = atomic_fetch_add_explicit(&timers->count, 1, memory_order_relaxed) + 1;
    task_set_state(task, state);
    task_list_push(&timers->inbox, task);
    /* Orders the task before the alarm and the reasons to cancel it; pairs with the fence in
     * timers_service, and with that of a canceller. */
    fence_after_rmw();
    /* The manager subscribes a nested group, which until then would not hear of a cancellation. */
    if (due < atomic_load_explicit(&timers->alarm, memory_order_relaxed) ||
        count % TIMER_BATCH == 0 || scheduler_is(scheduler, POOL_DRAINING) ||
        (group && (group_status(group) || group_needs_subscribing(group))) ||
        (looks_again && atomic_load_explicit(&task->must_stop, memory_order_relaxed))) {
        producer_note_signals(scheduler, scheduler->common);
        scheduler_wake_manager(scheduler);
    }
    if (looks_again)
        task_release(task, nullptr, REF_PLACE);
}

bool timers_are_mostly_cancelled(const struct timers *timers)
{
    size_t count = atomic_load_explicit(&timers->count, memory_order_relaxed);
    return count && 2 * atomic_load_explicit(&timers->cancelled, memory_order_relaxed) >= count;
}

void timers_note_cancelled(struct scheduler *scheduler)
{
    struct timers *timers = &task_pool_of(scheduler)->timers;
    /* Publishes the claim; pairs with the acquire in timer_service.c's purge. */
    atomic_fetch_add_explicit(&timers->cancelled, 1, memory_order_release);
    /* Orders the count before the plan; pairs with the fence in timers_service. */
    fence_after_rmw();
    if (timers_are_mostly_cancelled(timers) &&
        !atomic_load_explicit(&timers->purge_is_planned, memory_order_relaxed)) {
        atomic_store_explicit(&timers->purge_is_planned, true, memory_order_relaxed);
        scheduler_wake_manager(scheduler);
    }
}

void timers_recall(filch_group *group)
{
    struct scheduler *scheduler = group_scheduler(group);
    _Atomic(filch_group *) *recalled = &task_pool_of(scheduler)->timers.recalled;
    /* Hands `next_recalled` over, and publishes the cancellation; pairs with the manager's
     * exchange. */
    if (atomic_exchange_explicit(&group->is_recalled, true, memory_order_acq_rel))
        return;
    scope_retain(&group->scope);
    group->next_recalled = atomic_load_explicit(recalled, memory_order_relaxed);
    do {
        if (group->next_recalled == NO_MORE_RECALLS) {
            scope_release(&group->scope);
            return;
        }
        /* Publishes the group; pairs with the acquire in timers_take_recalled. */
    } while (!atomic_compare_exchange_weak_explicit(recalled, &group->next_recalled, group,
                                                    memory_order_release, memory_order_relaxed));
    scheduler_wake_manager(scheduler);
}

filch_group *timers_take_recalled(struct timers *timers, bool for_good)
{
    /* Pairs with the release in timers_recall. */
    return atomic_exchange_explicit(&timers->recalled, for_good ? NO_MORE_RECALLS : nullptr,
                                    memory_order_acquire);
}

void timers_request_purge(struct scheduler *scheduler)
{
    struct timers *timers = &task_pool_of(scheduler)->timers;
    if (!atomic_load_explicit(&timers->count, memory_order_relaxed))
        return;
    /* Publishes the reason; pairs with the acquire in timers_service. */
    atomic_exchange_explicit(&timers->purge_is_requested, true, memory_order_release);
    scheduler_wake_manager(scheduler);
}
