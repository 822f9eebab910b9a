/* Waiting for a group, and the end of its life. */
#include "scheduler/help.h"
#include "scheduler/wait.h"
#include "task/call.h"

void group_leave(void *tag, size_t count, struct worker *worker)
{
    filch_group *group = tag;
    annotate_release(&group->pending);
    /* Publishes what the tasks wrote; pairs with the acquire in is_empty, or in the last leave. */
    size_t left = atomic_fetch_sub_explicit(&group->pending, count, memory_order_acq_rel) - count;
    if (left == 0) {
        fence_after_rmw();
        lot_signal(group);
        lot_signal(group_empty_key(group));
    } else if (left == GROUP_DETACHED) {
        annotate_acquire(&group->pending);
        group_release(group, worker);
    }
}

static bool is_empty(const filch_group *group)
{
    /* Pairs with the release in group_leave. */
    if (atomic_load_explicit(&group->pending, memory_order_acquire) != 0)
        return false;
    annotate_acquire(&group->pending);
    return true;
}

static bool is_orphaned(const filch_group *group)
{
    return scheduler_is_orphaned(scheduler_of(&group->record));
}

static bool has_emptied(void *group)
{
    return is_empty(group);
}

static bool has_emptied_or_caught(void *context)
{
    struct hunt *hunt = context;
    filch_group *group = hunt->tag;
    hunt->in_lanes = atomic_load_explicit(&group->in_lanes, memory_order_relaxed);
    return is_empty(group) || hunt_next(hunt);
}

FORCE_INLINE void run_newest(const struct thread *thread, struct worker *worker, filch_group *group)
{
    while (worker_is_innermost(thread, worker) && help_run_newest(worker, group, NULL))
        continue;
    worker_repay(worker);
}

/* Spares the next wait the stale entries that this one has left in a fifo pool's lane. */
static void skip_shared_past(filch_group *group, struct scheduler *scheduler)
{
    int64_t end = help_shared_end(scheduler);
    /* A task is counted before it is queued, so one that is not counted yet will lie later. */
    if (is_empty(group))
        atomic_store_explicit(&group->shared_from, end, memory_order_relaxed);
}

static void help(struct worker *worker, filch_group *group)
{
    struct hunt hunt = {.worker = worker,
                        .tag = group,
                        .shared_from =
                            atomic_load_explicit(&group->shared_from, memory_order_relaxed)};
    while (!is_orphaned(group)) {
        if (!has_emptied_or_caught(&hunt))
            wait_until(worker->scheduler, (struct cause){CAUSE_GROUP, group}, group,
                       has_emptied_or_caught, &hunt, FILCH_FOREVER);
        if (!hunt.caught)
            break;
        hunt_run_caught(&hunt);
        run_newest(&this_thread, worker, group);
    }
    if (worker->scheduler->shared_lane)
        skip_shared_past(group, worker->scheduler);
}

/* The last waiter to learn of a cancellation or failure makes the group forget it. */
static inline int take_status(filch_group *group, bool registered)
{
    int status = group_status(group);
    if (!status && !registered)
        return 0;
    /* Every waiter has read the status before the last one clears it. Even one that was never
     * counted makes a change, to publish the empty group to one that is timing out. */
    unsigned own = registered;
    if (atomic_fetch_sub_explicit(&group->waiters, own, memory_order_acq_rel) == own && status)
        group_forget(group, status);
    return status;
}

__attribute__((noinline)) static int wait_slowly(filch_group *group, struct worker *worker,
                                                 int64_t timeout)
{
    if (group_encloses(group, worker))
        return -EDEADLK;
    atomic_fetch_add_explicit(&group->waiters, 1, memory_order_relaxed);
    bool emptied = true;
    if (worker && timeout == FILCH_FOREVER)
        help(worker, group);
    else if (!is_orphaned(group))
        emptied = wait_until(scheduler_of(&group->record), (struct cause){CAUSE_GROUP, group},
                             group_empty_key(group), has_emptied, group, timeout);
    if (emptied && !is_orphaned(group))
        return take_status(group, true);
    /* Acquires what another waiter saw; pairs with the release in take_status. */
    atomic_fetch_sub_explicit(&group->waiters, 1, memory_order_acquire);
    if (emptied)
        return -ESHUTDOWN;
    /* Another waiter may just have left the forgetting to this one. */
    return is_empty(group) ? take_status(group, false) : -ETIMEDOUT;
}

int filch_group_wait(filch_group *group, int64_t timeout)
{
    if (!group)
        return -EINVAL;
    const struct thread *thread = thread_self();
    struct worker *worker = worker_of_thread(thread, scheduler_of(&group->record));
    if (group_counts_running_task(group, worker))
        return -EDEADLK;
    if (worker && timeout == FILCH_FOREVER)
        run_newest(thread, worker, group);
    return is_empty(group) ? take_status(group, false) : wait_slowly(group, worker, timeout);
}

void filch_group_destroy(filch_group *group)
{
    if (!group)
        return;
    struct worker *worker = worker_here(scheduler_of(&group->record));
    if (!is_empty(group)) {
        if (group_encloses(group, worker)) {
            atomic_fetch_add_explicit(&group->pending, GROUP_DETACHED, memory_order_relaxed);
            return;
        }
        filch_group_wait(group, FILCH_FOREVER);
    }
    group_release(group, worker);
}
