/* Starting a fork-join, and the slow paths of the inlined fork and join. */
#include <filch/fork.h>
#include <filch/future.h>

#include "base/error.h"
#include "pool/pool.h"
#include "scheduler/forks.h"
#include "scheduler/submit.h"

void filch_impl_v1_forked(filch_impl_stack *fast)
{
    struct fork_stack *stack = (struct fork_stack *)fast;
    if (fork_stack_depth(stack) >= stack->capacity)
        fatal("the fork stack is full: this thread has more than %u forks not yet joined",
              stack->capacity - 1);
    annotate_release(fork_stack_head(stack) - 1);
    forks_settled((struct worker *)stack, fork_stack_settle_fork(stack));
}

bool filch_impl_v1_joining(filch_impl_stack *fast)
{
    struct worker *worker = (struct worker *)fast;
    enum settled outcome = fork_stack_settle_join(&worker->forks);
    if (outcome == SETTLED_STOLEN)
        forks_await_stolen(worker);
    forks_settled(worker, outcome);
    return outcome != SETTLED_STOLEN;
}

void filch_impl_v1_misuse(const char *task, const char *mistake)
{
    fatal("task %s %s", task, mistake);
}

struct root {
    filch_impl_thunk thunk;
    void *payload;
};

static void *run_root(void *arg)
{
    const struct root *root = arg;
    forks_call(this_thread.visit->worker, root->thunk, root->payload);
    return NULL;
}

static bool hand_to_worker(filch_pool *pool, struct root *root)
{
    filch_future *future;
    bool ran = filch_async(pool, &future, run_root, root) == 0 &&
               filch_future_get(future, NULL, FILCH_FOREVER) == 0;
    filch_future_release(future);
    return ran;
}

static void run_as(struct thread *thread, struct worker *worker, const struct root *root)
{
    struct visit visit;
    visit_begin(thread, &visit, worker);
    forks_call(worker, root->thunk, root->payload);
    visit_end(thread, &visit);
}

static bool run_in_pool(filch_pool *pool, struct root *root)
{
    struct thread *thread = thread_self();
    if (pool_resolve(thread, &pool))
        return false;
    struct worker *worker = worker_of_thread(thread, &pool->scheduler);
    if (worker) {
        if (worker_is_innermost(thread, worker))
            forks_call(worker, root->thunk, root->payload);
        else
            run_as(thread, worker, root);
        return true;
    }

    struct caller caller;
    if (caller_enter(&caller, thread, &pool->scheduler))
        return false;
    struct worker *guest = caller.mode & (MODE_PAUSED | MODE_FIFO)
                               ? NULL
                               : guest_arrive(caller.scheduler, caller.port);
    caller_leave(&caller);
    if (!guest)
        return hand_to_worker(pool, root);
    run_as(thread, guest, root);
    guest_depart(guest);
    return true;
}

void filch_impl_v1_run(filch_pool *pool, filch_impl_thunk thunk, void *payload)
{
    struct root root = {thunk, payload};
    if (!run_in_pool(pool, &root))
        forks_call(NULL, thunk, payload);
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
        filch_impl_v1_run(NULL, join_both, calls);
}
