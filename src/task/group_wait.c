/* Waiting for a group. */
#include "scheduler/wait.h"
#include "task/help.h"
#include "task/stopping.h"

struct helper {
    filch_group *group;
    struct worker *worker;
    struct scan scan;
    struct claimed claimed;
};

static bool has_emptied(void *group)
{
    return group_is_empty(group);
}

static bool has_emptied_or_claimed(void *context)
{
    struct helper *helper = context;
    return group_is_empty(helper->group) ||
           (help_is_wanted(helper->worker, helper->group) &&
            scan_next(&helper->scan, helper->group, helper->worker, &helper->claimed));
}

/* Spares the next wait the stale entries that this one has left in a fifo pool's lane. */
static void skip_shared_past(filch_group *group)
{
    int64_t end = lane_end(atomic_load_explicit(&group->in_lane.queue, memory_order_relaxed));
    /* A task is counted before it is queued, so one that is not counted yet will lie later. */
    if (group_is_empty(group))
        atomic_store_explicit(&group->in_lane.from, end, memory_order_relaxed);
}

static void help(struct thread *thread, struct helper *helper, struct wait *wait)
{
    wait->key = helper->group;
    wait->is_over = has_emptied_or_claimed;
    wait->context = helper;
    wait->is_helper = stack_is_low(thread, helper->group);
    while (!scheduler_is(wait->scheduler, POOL_ORPHANED) &&
           (has_emptied_or_claimed(helper) || wait_until(wait)) && helper->claimed.task) {
        help_run(&helper->claimed);
        if (worker_is_innermost(thread, helper->worker))
            help_with_newest(thread, helper->worker, helper->group, nullptr);
        flush_deferred(helper->worker);
    }
    if (scheduler_mode(wait->scheduler) & MODE_FIFO)
        skip_shared_past(helper->group);
}

int group_await(filch_group *group, bool helps, int64_t deadline)
{
    struct thread *thread = thread_self();
    struct scheduler *scheduler = group_scheduler(group);
    if (scheduler_is(scheduler, POOL_ORPHANED))
        return -ESHUTDOWN;
    if (thread_is_in_group(group))
        return -EDEADLK;
    struct helper helper = {.group = group, .worker = worker_of_thread(thread, scheduler)};
    struct wait wait = {.scheduler = scheduler,
                        .kind = WAIT_GROUP,
                        .object = group,
                        .key = group_empty_key(group),
                        .is_over = has_emptied,
                        .context = group,
                        .deadline = deadline};
    if (!helps || !helper.worker)
        return wait_until(&wait) ? 0 : -ETIMEDOUT;
    help(thread, &helper, &wait);
    if (scheduler_is(scheduler, POOL_ORPHANED))
        return -ESHUTDOWN;
    /* The group was empty for a moment, unless the time ran out. */
    return deadline == FILCH_FOREVER || group_is_empty(group) ? 0 : -ETIMEDOUT;
}
