/* Cancelling a group, and the end of its life. */
#include "task/group.h"

#include "task/future.h"
#include "task/timers.h"

/* In `pool_places`: they have all been given back, and no more are kept. */
#define PLACES_FORGIVEN TOP_BIT

static bool change_places(filch_group *group, size_t least, size_t change)
{
    size_t seen = atomic_load_explicit(&group->pool_places, memory_order_relaxed);
    while (seen >= least && seen < PLACES_FORGIVEN)
        if (atomic_compare_exchange_weak_explicit(&group->pool_places, &seen, seen + change,
                                                  memory_order_relaxed, memory_order_relaxed))
            return true;
    return false;
}

bool group_keep_pool_place(filch_group *group)
{
    return change_places(group, 0, 1);
}

bool group_return_pool_place(filch_group *group)
{
    return change_places(group, 1, SIZE_MAX);
}

static void resume_pool_places(filch_group *group)
{
    size_t forgiven = PLACES_FORGIVEN;
    atomic_compare_exchange_strong_explicit(&group->pool_places, &forgiven, 0, memory_order_relaxed,
                                            memory_order_relaxed);
}

static void forgive_pool_places(filch_group *group, struct room *pool_room)
{
    size_t places =
        atomic_exchange_explicit(&group->pool_places, PLACES_FORGIVEN, memory_order_relaxed);
    /* Orders the places before the status; pairs with the fence in group_reset. */
    fence_after_rmw();
    if (!group_status(group))
        resume_pool_places(group);
    if (places % PLACES_FORGIVEN)
        room_give(pool_room, places);
}

/* Does what cannot wait until a worker comes to the group's tasks, and runs none of the program's
 * code. False if the group is not cancelled. */
static bool act_on_cancellation(filch_group *group)
{
    if (!group_status(group))
        return false;
    struct room *pool_room = &task_pool_of(group_scheduler(group))->room;
    if (pool_room->limit)
        forgive_pool_places(group, pool_room);
    room_turn_away(&group->room);
    wake_all(&group->scope.status);
    if (atomic_load_explicit(&group->delayed_count, memory_order_relaxed))
        timers_recall(group);
    return true;
}

static void tell_subscribers(struct scope *cancelled)
{
    if (scheduler_is(scheduler_of(&cancelled->record), POOL_ORPHANED))
        return;
    for (struct scope *nested; (nested = scope_take_subscriber(cancelled));) {
        filch_group *group = (filch_group *)nested;
        /* A reset or a cut came first, so the group must stay subscribed. That is left to the
         * manager, because this loop would take it again for ever. */
        if (!act_on_cancellation(group) &&
            atomic_exchange_explicit(&group->is_subscribed, false, memory_order_relaxed))
            timers_recall(group);
        scope_release(nested);
    }
}

void group_fail(filch_group *group, int error)
{
    /* The mark can end the group's wait, and its owner may then destroy it and the pool. */
    scope_retain(&group->scope);
    if (scope_cancel(&group->scope, error) &&
        !scheduler_is(group_scheduler(group), POOL_ORPHANED)) {
        act_on_cancellation(group);
        tell_subscribers(&group->scope);
    }
    scope_release(&group->scope);
}

void frame_cut_links_slowly(struct frame *home, struct worker *worker)
{
    struct scope *links[] = {home->own_link,
                             atomic_load_explicit(&home->shared_link, memory_order_relaxed)};
    home->own_link = nullptr;
    for (size_t i = 0; i < 2; i++)
        if (links[i])
            link_cut((struct link *)links[i], worker, tell_subscribers);
}

void group_subscribe(filch_group *group)
{
    if (!group_needs_subscribing(group) ||
        atomic_exchange_explicit(&group->is_subscribed, true, memory_order_relaxed))
        return;
    scope_subscribe(&group->scope);
    act_on_cancellation(group);
}

void group_reset(filch_group *group)
{
    scope_reset(&group->scope);
    atomic_store_explicit(&group->is_subscribed, false, memory_order_relaxed);
    /* Orders the status before the places; pairs with the fence in forgive_pool_places. */
    fence_full();
    resume_pool_places(group);
}

static void drop_deadline(filch_group *group)
{
    bool was_pending = task_claim(group->deadline, TASK_DORMANT);
    if (was_pending)
        timers_note_cancelled(group_scheduler(group));
    task_release(group->deadline, nullptr, REF_HANDLE + (was_pending ? REF_CLAIM : 0));
}

static void finish(filch_group *group)
{
    if (unlikely(group->deadline))
        drop_deadline(group);
    filch_impl_attachment *attachment =
        atomic_load_explicit(&group->attachment, memory_order_relaxed);
    if (unlikely(attachment))
        attachment->end(attachment, group_status(group));
    if (unlikely(group->emptied)) {
        promise_keep(group->emptied, nullptr, group_status(group));
        future_release(group->emptied, REF_HANDLE);
    }
    scope_release(&group->scope);
}

void group_leave(filch_group *group, size_t count)
{
    annotate_release(&group->pending);
    /* Publishes what the tasks wrote; pairs with the acquire in group_is_empty, or in the last
     * leave. */
    size_t before = atomic_fetch_sub_explicit(&group->pending, count, memory_order_acq_rel);
    assert(before % GROUP_CLOSED >= count);
    if (before == count) {
        /* Orders the count before the waiters; pairs with the fence in waiter_add. */
        fence_after_rmw();
        wake_all(group);
        wake_all(group_empty_key(group));
    } else if (before - count == GROUP_CLOSED) {
        annotate_acquire(&group->pending);
        finish(group);
    }
}

void group_close(filch_group *group, filch_future *emptied)
{
    if (unlikely(emptied)) {
        group->emptied = emptied;
        emptied->task.group = group;
        task_hold_group(&emptied->task);
    }
    annotate_release(&group->pending);
    /* Publishes `emptied`, and acquires what the tasks wrote; both pair with group_leave. */
    if (group_is_empty(group) ||
        atomic_fetch_add_explicit(&group->pending, GROUP_CLOSED, memory_order_acq_rel) == 0) {
        annotate_acquire(&group->pending);
        finish(group);
    }
}
