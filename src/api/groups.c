/* The calls of filch/group.h. */
#include "api/calls.h"
#include "task/help.h"
#include "task/stopping.h"

__attribute__((noinline)) static int create(filch_pool *pool, filch_group **created,
                                            const filch_group_options *options)
{
    struct thread *thread = thread_self();
    struct scheduler *scheduler;
    struct submitter submitter;
    int error = resolve_pool(thread, pool, &scheduler);
    if (error || (error = submitter_enter(&submitter, thread, scheduler)))
        return error;
    *created = group_create(&submitter, thread, options);
    submitter_leave(&submitter);
    return *created ? 0 : -ENOMEM;
}

int filch_group_create(filch_pool *pool, filch_group **group)
{
    static const filch_group_options defaults;
    if (!group)
        return -EINVAL;
    struct thread *thread = thread_self();
    const struct context *context = thread->context;
    *group = context
                 ? group_create_quickly(thread, pool ? pool_scheduler(pool) : context->scheduler)
                 : nullptr;
    return likely(*group) ? 0 : create(pool, group, &defaults);
}

int filch_group_create_with_sized(filch_pool *pool, filch_group **group,
                                  const filch_group_options *given, size_t size)
{
    if (!group)
        return -EINVAL;
    *group = nullptr;
    filch_group_options options;
    if (!sized_read(&options, sizeof options, given, size) || options.timeout_ns < 0 ||
        (options.parent && options.detached) || pool_for_group(&pool, options.parent))
        return -EINVAL;
    return create(pool, group, &options);
}

int(filch_group_create_with)(filch_pool *pool, filch_group **group,
                             const filch_group_options *options)
{
    return filch_group_create_with_sized(pool, group, options,
                                         SIZE_THROUGH(filch_group_options, parent));
}

FORCE_INLINE struct task_request request_for(filch_group *group, filch_fn fn, void *arg)
{
    return (struct task_request){KIND_CALL, sizeof(struct task), fn, arg, group, nullptr};
}

__attribute__((noinline)) static int submit_slowly(filch_group *group, filch_fn fn, void *arg)
{
    struct launch launch;
    int error =
        task_prepare(&launch, thread_self(), group_scheduler(group), request_for(group, fn, arg));
    if (likely(!error))
        task_launch(&launch);
    return error;
}

int filch_group_submit(filch_group *group, filch_fn fn, void *arg)
{
    if (unlikely(!group) || unlikely(!fn))
        return -EINVAL;
    return task_launch_quickly(thread_self(), group_scheduler(group), request_for(group, fn, arg),
                               nullptr)
               ? 0
               : submit_slowly(group, fn, arg);
}

__attribute__((noinline)) static int wait_slowly(filch_group *group, int64_t timeout)
{
    int error;
    int64_t deadline = deadline_after(timeout), slice;
    do
        error = group_await(group, timeout == FILCH_FOREVER,
                            slice = next_slice(&this_thread, deadline));
    while (error == -ETIMEDOUT && slice < deadline);
    return error ? error : group_status(group);
}

int filch_group_wait(filch_group *group, int64_t timeout)
{
    if (!group)
        return -EINVAL;
    struct thread *thread = thread_self();
    if (group_is_running_here(group, thread))
        return -EDEADLK;
    if (timeout == FILCH_FOREVER && thread->context &&
        thread->context->scheduler == group_scheduler(group))
        help_with_newest(thread, thread->context->worker, group, nullptr);
    return group_is_empty(group) ? group_status(group) : wait_slowly(group, timeout);
}

void filch_group_fail(filch_group *group, int error)
{
    if (group)
        group_fail(group, error ? failure_of(error) : -ECANCELED);
}

void filch_group_cancel(filch_group *group)
{
    filch_group_fail(group, -ECANCELED);
}

int filch_group_status(filch_group *group)
{
    return group ? group_status(group) : -EINVAL;
}

int filch_group_reset(filch_group *group)
{
    if (!group)
        return -EINVAL;
    if (!group_is_empty(group))
        return -EBUSY;
    group_reset(group);
    return 0;
}

int filch_group_close(filch_group *group, filch_future **emptied)
{
    if (emptied)
        *emptied = nullptr;
    if (!group)
        return -EINVAL;
    filch_promise *promise = nullptr;
    int error =
        emptied ? filch_promise_create(pool_of(group_scheduler(group)), &promise, emptied) : 0;
    if (error)
        return error;
    group_close(group, (filch_future *)promise);
    return 0;
}

__attribute__((noinline)) static void destroy_slowly(filch_group *group)
{
    /* From a task of the group the wait fails at once. */
    if (!group_is_empty(group))
        filch_group_wait(group, FILCH_FOREVER);
    group_close(group, nullptr);
}

void filch_group_destroy(filch_group *group)
{
    if (group && !group_close_quickly(group, thread_self()))
        destroy_slowly(group);
}

filch_impl_attachment *filch_impl_v2_attach(filch_group *group, filch_impl_attachment *offered)
{
    if (offered)
        annotate_release(&group->attachment);
    /* The exchange publishes the attachment to both acquires. */
    filch_impl_attachment *found = atomic_load_explicit(&group->attachment, memory_order_acquire);
    if (!found && offered &&
        atomic_compare_exchange_strong_explicit(&group->attachment, &found, offered,
                                                memory_order_acq_rel, memory_order_acquire))
        return offered;
    annotate_acquire(&group->attachment);
    return found;
}

filch_group *filch_impl_v2_own_group(void)
{
    return thread_home(thread_self())->group;
}

filch_pool *filch_impl_v2_group_pool(const filch_group *group)
{
    return pool_of(group_scheduler(group));
}
