/* The calls of filch/fork.h and filch/typed.h. */
#include "api/fork_join.h"

#include <filch/fork.h>
#include <filch/future.h>

#include "api/process.h"
#include "base/error.h"
#include "scheduler/forks.h"
#include "scheduler/permit.h"
#include "task/queueing.h"

/* A fork-join that begins on a fiber may be suspended while an older one on the thread goes on.
 * Their forks must then not share a stack. */
static bool may_interleave(const struct thread *thread)
{
    enum { SURELY_SAME_STACK = 2048 };
    const struct frame *outer = thread->frame;
    return outer && outer->role >= FRAME_FORK_JOIN &&
           (uintptr_t)outer - (uintptr_t)__builtin_frame_address(0) > SURELY_SAME_STACK &&
           stack_left() == SIZE_MAX;
}

/* `worker` is the thread's innermost, or NULL. */
static void run_in_frame(struct thread *thread, struct worker *worker, const struct root *root)
{
    bool needs_own_stack = may_interleave(thread);
    bool is_shown = root->name && worker && is_traced(worker->scheduler);
    if (is_shown)
        log_start(worker, EVENT_ALGORITHM, 0, root->frame->code, root->name);
    frame_push(thread, worker, root->frame, root->role, float_mode());
    if (unlikely(needs_own_stack))
        forks_call_alone(root->thunk, root->payload);
    else
        forks_call(worker, root->thunk, root->payload);
    frame_pop(thread, worker, root->frame);
    if (is_shown)
        record_end(worker);
    if (root->frame->home == root->frame)
        frame_cut_links(root->frame, worker);
}

struct stay {
    struct thread *thread;
    struct worker *worker;
    const struct root *root;
    uint32_t float_mode;
};

static void run_in_context(void *arg)
{
    const struct stay *stay = arg;
    struct context context;
    context_enter(stay->thread, &context, stay->worker);
    run_in_frame(stay->thread, stay->worker, stay->root);
    context_leave(stay->thread, &context);
}

static void *run_for_caller(void *arg)
{
    const struct stay *stay = arg;
    /* The caller's own task cannot end before this one, so waiting for it here must be refused. */
    this_thread.frame->origin = stay->root->frame->home;
    float_mode_reset(stay->float_mode);
    run_in_frame(&this_thread, this_thread.context->worker, stay->root);
    return nullptr;
}

static bool hand_to_worker(struct scheduler *scheduler, const struct root *root)
{
    struct stay stay = {.root = root, .float_mode = float_mode()};
    filch_future *future;
    bool has_run = filch_async(pool_of(scheduler), &future, run_for_caller, &stay) == 0 &&
                   filch_future_get(future, nullptr, FILCH_FOREVER) == 0;
    filch_future_release(future);
    return has_run;
}

/* False if the pool cannot help. */
static bool run_from_outside(struct thread *thread, struct scheduler *scheduler,
                             const struct root *root)
{
    struct submitter submitter;
    if (submitter_enter(&submitter, thread, scheduler))
        return false;
    bool must_queue = (submitter.mode & MODE_FIFO) || mode_lifecycle(submitter.mode) == POOL_PAUSED;
    struct worker *caller = must_queue ? nullptr : caller_arrive(scheduler, submitter.producer);
    submitter_leave(&submitter);
    if (!caller)
        return must_queue && hand_to_worker(scheduler, root);
    thread_on_unwind(run_in_context, &(struct stay){thread, caller, root, 0}, thread_ended_in_task);
    caller_depart(caller);
    return true;
}

void run_in_pool(struct thread *thread, struct scheduler *scheduler, const struct root *root)
{
    struct worker *worker = worker_of_thread(thread, scheduler);
    if (worker_is_innermost(thread, worker))
        run_in_frame(thread, worker, root);
    else if (worker)
        run_in_context(&(struct stay){thread, worker, root, 0});
    else if (!scheduler || !run_from_outside(thread, scheduler, root))
        run_in_frame(thread, nullptr, root);
}

void filch_impl_v1_run(filch_pool *pool, filch_impl_thunk thunk, void *payload)
{
    struct thread *thread = thread_self();
    struct scheduler *scheduler;
    resolve_pool(thread, pool, &scheduler);
    struct frame frame, *home = thread_home(thread);
    if (home && home->scheduler == scheduler)
        frame.home = home;
    else
        frame_make_home(&frame, scheduler, nullptr, nullptr, home);
    run_in_pool(thread, scheduler,
                &(struct root){thunk, payload, &frame, FRAME_FORK_JOIN, nullptr});
}

void filch_run(filch_pool *pool, filch_fn fn, void *arg)
{
    filch_impl_call call = {fn, arg};
    if (fn)
        filch_impl_v1_run(pool, filch_impl_call_thunk, &call);
}

static void join_both(filch_impl_stack *stack, filch_impl_slot *head, void *payload)
{
    (void)head;
    const filch_impl_call *calls = payload;
    filch_impl_join_on(stack, calls[0].fn, calls[0].arg, calls[1].fn, calls[1].arg);
}

void(filch_join)(filch_fn a, void *a_arg, filch_fn b, void *b_arg)
{
    if (!a || !b)
        fatal("filch_join was given a NULL function");
    filch_impl_call calls[] = {{a, a_arg}, {b, b_arg}};
    filch_impl_stack *stack = filch_impl_v1_stack;
    if (stack)
        filch_impl_join_on(stack, a, a_arg, b, b_arg);
    else
        filch_impl_v1_run(nullptr, join_both, calls);
}
