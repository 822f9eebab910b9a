/* A group counts its unfinished tasks, and carries their cancellation.
 *
 * The count is shared, so workers change it in bulk: finished tasks become a debt that is repaid
 * when the worker turns to anything else, and a task of the group draws on that debt to submit
 * more.
 *
 * Cancelling only marks the group and raises a process-wide epoch. A nested group walks up to look
 * for a mark only when the epoch has moved since it last found none. The mark may be gone by then,
 * so a group that forgets one starts a new life, and an outer life younger than the inner counts as
 * one.
 */
#ifndef FILCH_TASK_GROUP_H
#define FILCH_TASK_GROUP_H

#include <filch/group.h>

#include "scheduler/submit.h"

/* In `pending`: the group was destroyed by one of its tasks, and the last one releases it. */
#define GROUP_DETACHED ((size_t)1 << 63)

struct filch_group {
    /* Read per task. */
    struct record record; /* references: the handle, nested groups, some calls, a dispatcher */
    filch_group *parent;
    _Atomic(int) status;
    _Atomic(bool) in_lanes;        /* some task has been queued elsewhere than in a deque */
    _Atomic(bool) line_is_watched; /* a worker waits for a future that is over the limit */
    unsigned limit;
    _Atomic(uint64_t) born_at; /* the epoch in which its present life began */
    _Atomic(uint64_t) clean_epoch;
    const struct call *sponsor; /* of a graph's or pipeline's group: the task that runs it */

    alignas(CACHE_LINE) _Atomic(size_t) pending;
    _Atomic(unsigned) waiters;
    _Atomic(int64_t) shared_from; /* see struct hunt */
    /* See group_limit.c. */
    _Atomic(unsigned) vacancies;
    _Atomic(size_t) events;
    _Atomic(struct job *) arrivals;
    struct job *backlog;
};

extern _Atomic(uint64_t) group_cancel_epoch __attribute__((visibility("hidden")));

/* Helpers sleep on the group itself, where each new task is signalled. Others sleep on this. */
static inline const void *group_empty_key(const filch_group *group)
{
    return (const char *)group + sizeof(void *);
}

int group_inherit_status(filch_group *group, uint64_t epoch);

static inline int group_status(filch_group *group)
{
    /* First, so that it vouches for the status. Pairs with the release in filch_group_fail. */
    uint64_t epoch = atomic_load_explicit(&group_cancel_epoch, memory_order_acquire);
    /* Pairs with the release in group.c's mark. */
    int status = atomic_load_explicit(&group->status, memory_order_acquire);
    if (unlikely(status))
        annotate_acquire(&group->status);
    if (status || !group->parent)
        return status;
    if (likely(epoch == atomic_load_explicit(&group->clean_epoch, memory_order_relaxed)))
        return 0;
    return group_inherit_status(group, epoch);
}

/* Clears the group's status, if it is still `status`. */
void group_forget(filch_group *group, int status);

/* Takes tasks off the count of the group `tag`. The group may be gone once this returns. */
void group_leave(void *tag, size_t count, struct worker *worker);
void group_release(filch_group *group, struct worker *worker);

static inline void group_owe(filch_group *group, struct worker *worker, size_t count)
{
    if (worker->debt.tag != group) {
        worker_repay(worker);
        worker->debt.tag = group;
        worker->debt.repay = group_leave;
    }
    worker->debt.count += count;
}

/* Counts a new task. `member` says that the calling worker is in a task of this group. */
static inline void group_enter(filch_group *group, struct worker *worker, bool member)
{
    enum { CREDIT = 32 };
    if (member && worker->debt.count && worker->debt.tag == group) {
        worker->debt.count--;
        return;
    }
    atomic_fetch_add_explicit(&group->pending, member ? CREDIT : 1, memory_order_relaxed);
    if (member)
        group_owe(group, worker, CREDIT - 1);
}

/* group_limit.c: takes over the place reference of a HELD job, and queues it when there is room. */
void group_admit(filch_group *group, const struct caller *caller, struct job *job);
/* Says that a job which was queued under the limit has ended. */
void group_vacate(filch_group *group, const struct caller *caller);

#endif
