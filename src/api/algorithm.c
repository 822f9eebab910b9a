#include "api/algorithm.h"

#include "api/calls.h"
#include "api/fork_join.h"
#include "api/process.h"
#include "scheduler/fork_memory.h"
#include "scheduler/forks.h"
#include "scheduler/loop.h"
#include "task/stopping.h"

static uint32_t resets_of(const filch_group *group)
{
    return atomic_load_explicit(&group->scope.resets, memory_order_relaxed);
}

int algorithm_find_pool(struct algorithm *algorithm, filch_pool *pool)
{
    struct scheduler *scheduler;
    filch_group *group = algorithm->options.group;
    if (pool_for_group(&pool, group))
        return -EINVAL;
    resolve_pool(thread_self(), pool, &scheduler);
    algorithm->pool = pool_of(scheduler);
    algorithm->group_resets = group ? resets_of(group) : 0;
    return 0;
}

int algorithm_require_pool(const struct algorithm *algorithm)
{
    int error = 0;
    /* If the default pool can be made now, it is too late for this call. */
    return algorithm->pool ? 0 : default_scheduler(&error) ? -EAGAIN : error;
}

int algorithm_run(struct algorithm *algorithm, filch_impl_thunk thunk, void *arg)
{
    if (algorithm->home) {
        filch_impl_stack *stack = filch_impl_v1_stack;
        if (stack)
            thunk(stack, FILCH_IMPL_LOAD(&stack->head, RELAXED), arg);
        else /* in a task of the algorithm, on a worker that has not forked yet */
            forks_call(this_thread.context->worker, thunk, arg);
        return algorithm_status(algorithm);
    }
    const struct algorithm_options *options = &algorithm->options;
    struct thread *thread = thread_self();
    struct algorithm_frame home;
    frame_make_home(&home.frame, pool_scheduler(algorithm->pool), nullptr, options->group,
                    thread_home(thread));
    home.frame.code = options->code;
    home.frame.name = options->name;
    /* The callbacks of one that cannot stop still answer to its caller. */
    home.stops_with_origin = options->stops_with_caller || !options->group;
    home.stopped = &algorithm->stopped;
    algorithm->home = &home.frame;
    run_in_pool(thread, home.frame.scheduler,
                &(struct root){thunk, arg, &home.frame, FRAME_ALGORITHM, options->name});
    /* A callback may have seen filch_cancelled(), and cut its work short, before the epoch rose. */
    int status = algorithm->may_stop ? algorithm_find_status(algorithm) : 0;
    algorithm->home = nullptr;
    return status;
}

struct loop_call {
    const struct scheduler *scheduler;
    const struct loop *loop;
    uintptr_t key;
};

static void run_loop(filch_impl_stack *stack, filch_impl_slot *head, void *payload)
{
    (void)stack, (void)head;
    const struct loop_call *call = payload;
    const struct context *context = this_thread.context;
    loop_run(context && context->scheduler == call->scheduler ? context->worker : nullptr,
             call->loop, call->key);
}

int algorithm_run_loop(struct algorithm *algorithm, struct loop *loop, uintptr_t part)
{
    loop->code = algorithm->options.code;
    loop->flags |= algorithm->may_stop ? LOOP_MAY_STOP : 0;
    struct loop_call call = {pool_scheduler(algorithm->pool), loop, loop->code + 3 * part};
    return loop->count ? algorithm_run(algorithm, run_loop, &call) : 0;
}

static void note_reason(_Atomic(int) *stopped, int reason)
{
    int none = 0;
    atomic_compare_exchange_strong_explicit(stopped, &none, reason, memory_order_relaxed,
                                            memory_order_relaxed);
}

int algorithm_find_status(struct algorithm *algorithm)
{
    filch_group *group = algorithm->options.group;
    /* First, so that it vouches for the rest; pairs with the release in cancel_epoch_raise. */
    uint64_t epoch = atomic_load_explicit(&cancel_epoch, memory_order_acquire);
    bool is_stopped = home_is_stopped(algorithm->home);
    int status = group ? group_status(group) : 0;
    /* After the status, whose acquire pairs with the release in scope_reset. */
    if (!status && !is_stopped && !(group && resets_of(group) != algorithm->group_resets)) {
        atomic_store_explicit(&algorithm->clean_epoch, epoch, memory_order_relaxed);
        return 0;
    }
    if (group)
        annotate_acquire(&group->scope.status);
    if (!atomic_load_explicit(&algorithm->stopped, memory_order_relaxed)) {
        note_reason(&algorithm->stopped, status ? status : -ECANCELED);
        /* Another thread may have found it clean an instant ago, in this same epoch. */
        cancel_epoch_raise();
    }
    return atomic_load_explicit(&algorithm->stopped, memory_order_relaxed);
}

void algorithm_stop(struct algorithm *algorithm)
{
    note_reason(&algorithm->stopped, -ECANCELED);
    cancel_epoch_raise();
}

static struct algorithm *algorithm_of(struct frame *home)
{
    return container_of(((struct algorithm_frame *)home)->stopped, struct algorithm, stopped);
}

void filch_impl_v2_break(void)
{
    struct frame *home = thread_home(thread_self());
    while (home && home->role != FRAME_ALGORITHM)
        home = home->origin;
    if (home)
        algorithm_stop(algorithm_of(home));
}

void algorithms_notice_stop(struct frame *home)
{
    for (; home; home = home->origin)
        if (home->role == FRAME_ALGORITHM && algorithm_of(home)->may_stop)
            algorithm_find_status(algorithm_of(home));
}

size_t algorithm_parallelism(const struct algorithm *algorithm)
{
    const struct scheduler *scheduler = pool_scheduler(algorithm->pool);
    return scheduler ? atomic_load_explicit(&scheduler->threads.parallelism, memory_order_relaxed)
                     : 1;
}

int algorithm_create_group(struct algorithm *algorithm, filch_group **group)
{
    int error = filch_group_create(algorithm->pool, group);
    if (!error)
        (*group)->sponsor = algorithm->home;
    return error;
}

filch_impl_stack *task_fork_stack(void)
{
    if (likely(filch_impl_v1_stack))
        return filch_impl_v1_stack;
    struct fork_stack *forks = &this_thread.context->worker->forks;
    return filch_impl_v1_stack =
               forks->slots || fork_memory_reserve(forks) ? &forks->fast : nullptr;
}

filch_pool *pool_of_group(const filch_group *group)
{
    return pool_of(group_scheduler(group));
}

static const filch_allocator *allocator_of(filch_pool *pool)
{
    static const filch_allocator system_allocator;
    return pool ? &pool_scheduler(pool)->options.allocator : &system_allocator;
}

void *pool_allocate_block(filch_pool *pool, size_t size, size_t alignment)
{
    return memory_allocate_aligned(allocator_of(pool), size, alignment);
}

void pool_release_block(filch_pool *pool, void *block, size_t size)
{
    memory_release(allocator_of(pool), block, size);
}
