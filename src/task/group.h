/* A group counts its unfinished tasks, knows where they are queued, and carries their cancellation.
 *
 * The count, `pending`, is shared, so workers change it in bulk:
 * 1. A worker *defers* the decrement for each task that it finishes.
 * 2. When a task submits to its own group, the worker forgets one deferred decrement instead of
 *    raising the count. If it has none, it first raises the count by a few dozen, the *credit*, and
 *    defers as many decrements.
 * 3. The worker *flushes* what it has deferred before it runs a task of any other group or of none,
 *    returns to a task that waits, or runs out of work.
 * So the count is never too low, and is too high only while a worker is still busy with the group.
 */
#ifndef FILCH_TASK_GROUP_H
#define FILCH_TASK_GROUP_H

#include <filch/group.h>

#include "policy/batching.h"
#include "task/room.h"
#include "task/scope.h"
#include "task/task.h"

#define TOP_BIT (SIZE_MAX / 2 + 1)
/* In `pending`: the handle has been given up, and the last task finishes the group. */
#define GROUP_CLOSED TOP_BIT

/* The first deque or lane that a group's tasks went to, and the part of it that they lie in. Only
 * the queue's own producer moves the bounds. */
struct extent {
    _Atomic(void *) queue;
    _Atomic(int64_t) from, to;
};

/* The bits of `scattered`: a lane of that priority, or a deque, other than the extent's. */
enum { SCATTERED_IN_DEQUES = 1 << PRIORITIES };

struct filch_group {
    /* Read per task. */
    struct scope scope;
    unsigned limit;
    _Atomic(uint8_t) scattered;
    _Atomic(bool) is_subscribed, is_recalled;
    _Atomic(bool) line_is_watched; /* a worker waits for a future that needs the group's tasks */
    struct frame *sponsor;         /* of a graph's or pipeline's group: what stops its tasks too */
    struct task *deadline;
    filch_future *emptied;
    _Atomic(filch_impl_attachment *) attachment;
    _Atomic(size_t) pool_places; /* under the pool's queue limit; see group.c */

    alignas(32) _Atomic(size_t) pending;
    struct extent in_deque, in_lane;
    struct room room;

    /* See task/timers.h. */
    _Atomic(size_t) delayed_count;
    struct task *delayed;
    filch_group *next_recalled;

    /* See group_limit.c. */
    _Atomic(unsigned) vacancies;
    _Atomic(int) cancellations_to_purge;
    _Atomic(size_t) events;
    _Atomic(struct task *) arrivals;
    struct task *backlog;
};

static_assert(sizeof(filch_group) <= 256, "the next size of record is twice that");

static inline struct scheduler *group_scheduler(const filch_group *group)
{
    return scheduler_of(&group->scope.record);
}

static inline int group_status(filch_group *group)
{
    return scope_status(&group->scope);
}

/* Helpers wait on the group itself, which each new task wakes. Others wait on this. */
static inline const void *group_empty_key(const filch_group *group)
{
    return &group->pending;
}

static inline bool group_is_empty(const filch_group *group)
{
    /* Pairs with the release in group_leave. */
    if (atomic_load_explicit(&group->pending, memory_order_acquire) != 0)
        return false;
    annotate_acquire(&group->pending);
    return true;
}

static inline bool group_needs_subscribing(const filch_group *group)
{
    return group->scope.parent &&
           !atomic_load_explicit(&group->is_subscribed, memory_order_relaxed);
}

/* group.c */

void group_fail(filch_group *group, int error);
/* For an empty group. */
void group_reset(filch_group *group);
/* Makes sure that the cancellation of an outer group takes effect in this one at once. */
void group_subscribe(filch_group *group);
/* A cancelled group's tasks hold no places under the pool's queue limit. The first is false if the
 * caller is to give its place back at once, and the second if it has been given back already. */
bool group_keep_pool_place(filch_group *group);
bool group_return_pool_place(filch_group *group);

/* Takes tasks off the count. The group may be gone once this returns. */
void group_leave(filch_group *group, size_t count);
/* Gives up the handle. `emptied` is NULL, or a new promise for the group to keep at its end. */
void group_close(filch_group *group, filch_future *emptied);

/* The short way of that, with no future. False says only that the long one is needed. */
FORCE_INLINE bool group_close_quickly(filch_group *group, const struct thread *thread)
{
    struct worker *worker = usual_worker(thread, group_scheduler(group));
    struct scope *parent = group->scope.parent;
    if (!worker || !group_is_empty(group) || unlikely(group->deadline) ||
        atomic_load_explicit(&group->attachment, memory_order_relaxed) ||
        !scope_is_only_held_by(&group->scope, 1) ||
        (parent && !link_forget_own_child(thread->frame, parent)))
        return false;
    record_free(&worker->producer->records, &group->scope.record);
    return true;
}

void frame_cut_links_slowly(struct frame *home, struct worker *worker);

/* Call as a home with a group ends. `worker` is the thread's in that group's pool, or NULL. */
FORCE_INLINE void frame_cut_links(struct frame *home, struct worker *worker)
{
    struct link *own = (struct link *)home->own_link;
    if (unlikely(atomic_load_explicit(&home->shared_link, memory_order_relaxed)) ||
        (own && unlikely(own->own_children || !scope_is_only_held_by(&own->scope, FRAME_REFS) ||
                         annotations_are_needed())))
        frame_cut_links_slowly(home, worker);
    else if (own)
        worker_free_record(worker, &own->scope.record);
}

/* Gives the task, which nobody else can see yet, a reference to its group. */
static inline void task_hold_group(struct task *task)
{
    task->traits |= TASK_HOLDS_GROUP;
    scope_retain(&task->group->scope);
}

static inline void flush_deferred(struct worker *worker)
{
    struct deferred *deferred = &worker->local.deferred;
    size_t count = deferred->count;
    if (count) {
        deferred->count = 0;
        group_leave(container_of(deferred->counter, filch_group, pending), count);
    }
}

static inline void group_defer(filch_group *group, struct worker *worker, size_t count)
{
    struct deferred *deferred = &worker->local.deferred;
    if (deferred->counter != &group->pending) {
        flush_deferred(worker);
        deferred->counter = &group->pending;
    }
    deferred->count += count;
}

/* Whether the thread's innermost task is of this group. */
static inline bool group_is_running_here(const filch_group *group, const struct thread *thread)
{
    const struct frame *home = thread_home(thread);
    return home && home->group == group && home->task;
}

/* Counts a new task, and is true if the group was empty. `worker` may be NULL. */
FORCE_INLINE bool group_enter(filch_group *group, struct worker *worker)
{
    if (!worker || !group_is_running_here(group, worker->local.thread) ||
        !worker_is_innermost(worker->local.thread, worker))
        return atomic_fetch_add_explicit(&group->pending, 1, memory_order_relaxed) == 0;
    struct deferred *deferred = &worker->local.deferred;
    if (!deferred->count || deferred->counter != &group->pending) {
        atomic_fetch_add_explicit(&group->pending, GROUP_CREDIT, memory_order_relaxed);
        group_defer(group, worker, GROUP_CREDIT);
    }
    deferred->count--;
    return false;
}

/* group_limit.c */

struct submitter;

/* Takes over the place reference of a task that is OVER_LIMIT, and queues it when there is room. */
void group_admit(filch_group *group, const struct submitter *submitter, struct task *task);
/* Says that a task which was queued under the limit has ended, or one over it was cancelled. */
void group_vacate(filch_group *group, const struct submitter *submitter);
void group_note_cancelled(filch_group *group, const struct submitter *submitter);

/* group_wait.c. `helps` lets a worker of the pool run the group's tasks. Returns 0 once the group
 * is empty, or -ETIMEDOUT, -EDEADLK or -ESHUTDOWN. */
int group_await(filch_group *group, bool helps, int64_t deadline);

#endif
