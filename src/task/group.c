/* Making, filling and cancelling groups. */
#include "task/group.h"

#include "scheduler/help.h"
#include "task/call.h"

/* Starts above the 0 of a group that has never looked. */
_Atomic(uint64_t) group_cancel_epoch = 1;

static inline void init(filch_group *group, struct scheduler *scheduler, filch_group *parent,
                        unsigned limit)
{
    atomic_store_explicit(&group->record.claim, NULL, memory_order_relaxed);
    atomic_init(&group->record.refs, 1);
    group->parent = parent;
    group->sponsor = NULL;
    atomic_init(&group->status, 0);
    atomic_init(&group->in_lanes, false);
    atomic_init(&group->line_is_watched, false);
    group->limit = limit;
    atomic_init(&group->born_at, atomic_load_explicit(&group_cancel_epoch, memory_order_relaxed));
    atomic_init(&group->clean_epoch,
                parent ? atomic_load_explicit(&parent->clean_epoch, memory_order_relaxed) : 0);
    atomic_init(&group->shared_from, scheduler->shared_lane ? help_shared_end(scheduler) : 0);
    atomic_init(&group->pending, 0);
    atomic_init(&group->waiters, 0);
    atomic_init(&group->vacancies, limit);
    atomic_init(&group->events, 0);
    atomic_init(&group->arrivals, NULL);
    group->backlog = NULL;
    if (parent)
        record_ref(&parent->record, 1);
}

static inline int create(filch_pool *pool, filch_group **created, filch_group_options options)
{
    struct thread *thread = thread_self();
    struct caller caller;
    int error = pool_resolve(thread, &pool);
    if (error || (error = caller_enter(&caller, thread, &pool->scheduler)))
        return error;
    filch_group *group = (filch_group *)record_allocate(&caller.port->records,
                                                        &caller.scheduler->records, sizeof *group);
    if (group) {
        bool inherits = !options.parent && !options.detached;
        init(group, caller.scheduler,
             inherits ? group_of_running_task(caller.worker) : options.parent, options.limit);
    }
    caller_leave(&caller);
    *created = group;
    return group ? 0 : -ENOMEM;
}

int filch_group_create(filch_pool *pool, filch_group **group)
{
    if (!group)
        return -EINVAL;
    *group = NULL;
    return create(pool, group, (filch_group_options){0});
}

int filch_group_create_with_sized(filch_pool *pool, filch_group **group,
                                  const filch_group_options *given, size_t size)
{
    if (!group)
        return -EINVAL;
    *group = NULL;
    filch_group_options options;
    if (!sized_read(&options, sizeof options, given, size))
        return -EINVAL;
    if (options.parent) {
        filch_pool *parents_pool = pool_of(scheduler_of(&options.parent->record));
        if (options.detached || (pool && pool != parents_pool))
            return -EINVAL;
        pool = parents_pool;
    }
    return create(pool, group, options);
}

int(filch_group_create_with)(filch_pool *pool, filch_group **group,
                             const filch_group_options *options)
{
    return filch_group_create_with_sized(pool, group, options,
                                         SIZE_THROUGH(filch_group_options, parent));
}

void group_release(filch_group *group, struct worker *worker)
{
    while (group) {
        annotate_release(&group->record.refs);
        if (!record_unref(&group->record, 1))
            return;
        annotate_acquire(&group->record.refs);
        filch_group *parent = group->parent;
        if (unlikely(group->limit)) {
            /* What is left there was cancelled while it waited. */
            job_release_list(group->backlog);
            job_release_list(job_list_take(&group->arrivals));
        }
        record_free(worker ? &worker->port->records : NULL, &group->record);
        group = parent;
    }
}

int filch_group_submit(filch_group *group, filch_fn fn, void *arg)
{
    if (unlikely(!group || !fn))
        return -EINVAL;
    struct launch launch;
    int error =
        call_prepare(&launch, pool_of(scheduler_of(&group->record)), &plain_call, fn, arg, NULL);
    if (likely(!error))
        call_launch(&launch, group);
    return error;
}

/* A failure replaces a mere cancellation, and nothing replaces a failure. */
static bool mark(filch_group *group, int error)
{
    int status = atomic_load_explicit(&group->status, memory_order_relaxed);
    annotate_release(&group->status);
    do {
        if (status && (status != -ECANCELED || error == -ECANCELED))
            return false;
        /* Publishes what the canceller wrote; pairs with the acquire in group_status. */
    } while (!atomic_compare_exchange_weak_explicit(&group->status, &status, error,
                                                    memory_order_release, memory_order_relaxed));
    return true;
}

int group_inherit_status(filch_group *group, uint64_t epoch)
{
    uint64_t inner_born_at = atomic_load_explicit(&group->born_at, memory_order_relaxed);
    for (const filch_group *outer = group->parent; outer; outer = outer->parent) {
        /* These pair with the releases in mark and group_forget. */
        int status = atomic_load_explicit(&outer->status, memory_order_acquire);
        uint64_t born_at = atomic_load_explicit(&outer->born_at, memory_order_acquire);
        if (status || born_at > inner_born_at) {
            annotate_acquire(&outer->status);
            mark(group, -ECANCELED);
            return -ECANCELED;
        }
        if (atomic_load_explicit(&outer->clean_epoch, memory_order_relaxed) == epoch)
            break;
        inner_born_at = born_at;
    }
    atomic_store_explicit(&group->clean_epoch, epoch, memory_order_relaxed);
    return 0;
}

void group_forget(filch_group *group, int status)
{
    /* Makes nested groups look again; pairs with the acquire in group_status. */
    uint64_t epoch = atomic_fetch_add_explicit(&group_cancel_epoch, 1, memory_order_release) + 1;
    /* Passes on what the canceller wrote; pairs with the acquire in group_inherit_status. */
    atomic_store_explicit(&group->born_at, epoch, memory_order_release);
    /* Publishes the new life; pairs with the acquire in group_inherit_status. */
    atomic_compare_exchange_strong_explicit(&group->status, &status, 0, memory_order_release,
                                            memory_order_relaxed);
}

void filch_group_fail(filch_group *group, int error)
{
    if (!group)
        return;
    /* The mark can end the group's wait, and its owner may then destroy it and the pool. */
    struct scheduler *scheduler = scheduler_of(&group->record);
    record_ref(&group->record, 1);
    if (mark(group, error ? error : -ECANCELED)) {
        /* Publishes the mark to nested groups; pairs with the acquire in group_status. */
        atomic_fetch_add_explicit(&group_cancel_epoch, 1, memory_order_release);
        /* Orders the mark before the timers; pairs with the fence in timers_add. */
        fence_after_rmw();
        if (atomic_load_explicit(&scheduler->timers.in_groups, memory_order_relaxed))
            timers_request_sweep(scheduler);
    }
    group_release(group, NULL);
}

void filch_group_cancel(filch_group *group)
{
    filch_group_fail(group, -ECANCELED);
}

int filch_group_status(filch_group *group)
{
    return group ? group_status(group) : -EINVAL;
}
