#include "task/room.h"

#include "scheduler/wait.h"
#include "task/group.h"

struct request {
    struct room *room;
    const struct scheduler *scheduler;
    filch_group *group;
    int outcome;
};

static size_t taken(const struct room *room)
{
    return atomic_load_explicit(&room->taken, memory_order_relaxed);
}

static bool try_take(struct room *room)
{
    for (size_t seen = taken(room); seen < room->limit;)
        if (atomic_compare_exchange_weak_explicit(&room->taken, &seen, seen + 1,
                                                  memory_order_relaxed, memory_order_relaxed))
            return true;
    return false;
}

static bool has_outcome(void *context)
{
    struct request *request = context;
    if (scheduler_is(request->scheduler, POOL_DRAINING))
        request->outcome = -ESHUTDOWN;
    else if (request->group && group_status(request->group))
        request->outcome = -ECANCELED;
    else if (try_take(request->room))
        request->outcome = 0;
    return request->outcome != -ETIMEDOUT;
}

int room_take(struct room *room, struct scheduler *scheduler, filch_group *group, int64_t deadline)
{
    struct request request = {room, scheduler, group, -ETIMEDOUT};
    if (has_outcome(&request))
        return request.outcome;
    /* A group's room hears of the pool's closing, and the pool's of the group's cancellation. */
    const void *other_key = !group                 ? nullptr
                            : room == &group->room ? (const void *)&scheduler->mode
                                                   : &group->scope.status;
    wait_until(&(struct wait){.scheduler = scheduler,
                              .kind = WAIT_ROOM,
                              .object = scheduler,
                              .key = room,
                              .other_key = other_key,
                              .is_over = has_outcome,
                              .context = &request,
                              .deadline = deadline});
    /* This waiter may have been woken for a place that it has left, or for several. The
     * fence orders its own leaving before the count; it pairs with the one in room_give. */
    fence_full();
    if (taken(room) < room->limit)
        wake_one(room);
    return request.outcome;
}

void room_give(struct room *room, size_t places)
{
    [[maybe_unused]] size_t before =
        atomic_fetch_sub_explicit(&room->taken, places, memory_order_relaxed);
    assert(before >= places);
    /* Orders the room before the waiters; pairs with the fence in waiter_add. */
    fence_after_rmw();
    wake_one(room);
}

void room_turn_away(struct room *room)
{
    /* Orders the reason before the waiters; pairs with the fence in waiter_add. */
    fence_full();
    wake_all(room);
}
