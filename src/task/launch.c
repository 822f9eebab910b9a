#include "task/launch.h"

static int take_pool_room(struct scheduler *scheduler, filch_group *group, int64_t deadline,
                          uint8_t *traits)
{
    struct room *room = &task_pool_of(scheduler)->room;
    int error = room_take(room, scheduler, group, deadline);
    if (error)
        return error;
    if (!group || group_keep_pool_place(group))
        *traits |= TASK_HAS_POOL_ROOM;
    else
        room_give(room, 1);
    return 0;
}

/* Adds what it has taken to `*traits`, even if it fails. A cancelled group needs no room. */
static int take_room(struct scheduler *scheduler, filch_group *group,
                     const filch_task_options *options, uint8_t *traits)
{
    int64_t deadline =
        options->no_wait ? 0 : deadline_after(options->wait_ns ? options->wait_ns : FILCH_FOREVER);
    int error = 0;
    if (group)
        group_subscribe(group);
    if (group && group->room.limit &&
        !(error = room_take(&group->room, scheduler, group, deadline)))
        *traits |= TASK_HAS_GROUP_ROOM;
    if (!error && task_pool_of(scheduler)->room.limit)
        error = take_pool_room(scheduler, group, deadline, traits);
    return error == -ECANCELED ? 0 : error == -ETIMEDOUT && options->no_wait ? -EAGAIN : error;
}

void give_room(struct scheduler *scheduler, filch_group *group, unsigned traits)
{
    if (traits & TASK_HAS_GROUP_ROOM)
        room_give(&group->room, 1);
    if ((traits & TASK_HAS_POOL_ROOM) && (!group || group_return_pool_place(group)))
        room_give(&task_pool_of(scheduler)->room, 1);
}

struct task *task_create_slowly(const struct submitter *submitter,
                                const struct task_request *request, int *error)
{
    static const filch_task_options defaults;
    const filch_task_options *options = request->options ? request->options : &defaults;
    filch_group *group = request->group;
    bool is_limited =
        submitter_is_limited(submitter) || (group && group->room.limit && !submitter->worker);
    uint8_t room = 0;
    struct task *task = nullptr;
    if (options->arg_size && !request->arg)
        *error = -EINVAL;
    else if (is_limited && !options->delay_ns &&
             (request->kind == KIND_CALL || request->kind == KIND_ASYNC))
        *error = take_room(submitter->scheduler, group, options, &room);
    if (!*error)
        task = task_allocate_with(submitter->scheduler, submitter->producer, request->kind,
                                  request->size, options);
    if (!task) {
        give_room(submitter->scheduler, group, room);
        return nullptr;
    }
    task->traits |= room;
    task_apply_options(task, request->arg, options);
    return task;
}

void task_hold_back(struct submitter submitter, struct task *task)
{
    bool is_timed = task->traits & TASK_IS_TIMED;
    if (task->group && (is_timed || task_is_future(task)))
        task_hold_group(task);
    if (is_timed) {
        timers_add(task, TASK_DELAYED);
    } else {
        task_set_state(task, TASK_OVER_LIMIT);
        group_admit(task->group, &submitter, task);
    }
}

static bool set_deadline(const struct submitter *submitter, filch_group *group, int64_t timeout)
{
    const filch_task_options options = {.delay_ns = timeout};
    struct task *task = task_allocate_with(submitter->scheduler, submitter->producer, KIND_DEADLINE,
                                           task_aligned(sizeof *task), &options);
    if (!task)
        return false;
    task_apply_options(task, nullptr, &options);
    task->group = group;
    task_hold_group(task);
    task_retain(task, REF_HANDLE);
    group->deadline = task;
    timers_add(task, TASK_DORMANT);
    return true;
}

/* All of a fifo pool's tasks go to one lane. */
static void set_shared_extent(filch_group *group, struct scheduler *scheduler)
{
    struct lane *lane = &scheduler->common->lanes[PRIORITY_NORMAL];
    atomic_init(&group->in_lane.queue, lane);
    atomic_init(&group->in_lane.from, lane_end(lane));
    atomic_init(&group->in_lane.to, INT64_MAX);
}

filch_group *group_create(const struct submitter *submitter, struct thread *thread,
                          const filch_group_options *options)
{
    struct scope *parent = options->parent ? &options->parent->scope : nullptr;
    if (parent)
        scope_retain(parent);
    else if (!options->detached && scope_for_new_group(thread, &parent))
        return nullptr;
    filch_group *group = (filch_group *)record_allocate(
        &submitter->producer->records, &submitter->scheduler->records, sizeof *group);
    if (unlikely(!group)) {
        scope_release(parent);
        return nullptr;
    }
    bool is_fifo = submitter->mode & MODE_FIFO;
    group_init(group, parent, is_fifo ? nullptr : submitter->worker);
    group->limit = options->limit;
    atomic_init(&group->vacancies, options->limit);
    group->room.limit = options->queue_limit;
    if (is_fifo)
        set_shared_extent(group, submitter->scheduler);
    if (likely(!options->timeout_ns) || set_deadline(submitter, group, options->timeout_ns))
        return group;
    scope_release(&group->scope);
    return nullptr;
}
