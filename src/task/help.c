#include "task/help.h"

#include "policy/threads.h"
#include "task/queueing.h"

bool stack_is_low_slowly(struct thread *thread, const filch_group *group, uintptr_t position)
{
    size_t left = stack_left();
    /* Nothing is known about a fiber's stack, so it gets no other task's frames. */
    if (left == SIZE_MAX)
        return true;
    if (!thread->stack_limit) {
        size_t least = thread->context->scheduler->options.stack_size / 4;
        thread->stack_middle = position - left / 2;
        thread->stack_limit = left / 2 > least ? thread->stack_middle
                              : left > least   ? position - (left - least)
                                               : UINTPTR_MAX;
    }
    return position < (group && group->sponsor ? thread->stack_middle : thread->stack_limit);
}

bool help_is_wanted(struct worker *worker, const filch_group *group)
{
    return !stack_is_low(worker->local.thread, group) || !may_leave_work(worker->scheduler);
}

static void run_here(void *context)
{
    const struct claimed *claimed = context;
    struct thread *thread = thread_self();
    struct worker *worker = claimed->worker;
    struct context stay;
    bool is_away = !worker_is_innermost(thread, worker);
    if (is_away)
        context_enter(thread, &stay, worker);
    struct float_state own_state;
    float_state_save(&own_state);
    float_state_load(&worker->scheduler->float_state);
    task_run(worker, claimed->task, claimed->refs);
    float_state_load(&own_state);
    if (is_away)
        context_leave(thread, &stay);
}

static void adopt_workers(struct thread *thread)
{
    for (const struct context *context = thread->context; context; context = context->outer) {
        context->worker->local.thread = thread;
        atomic_store_explicit(&context->worker->producer->identity, thread_identity(),
                              memory_order_relaxed);
    }
}

struct loan {
    struct claimed *claimed;
    const struct thread *lender;
    filch_impl_stack *fork_stack;
    signal_mask blocked_signals;
};

static void *run_borrowed(void *arg)
{
    const struct loan *loan = arg;
    struct thread *thread = thread_self();
    thread->context = loan->lender->context;
    thread->frame = loan->lender->frame;
    thread->own_pool = loan->lender->own_pool;
    thread->is_manager = loan->lender->is_manager;
    filch_impl_v1_stack = loan->fork_stack;
    adopt_workers(thread);
    signals_block(loan->blocked_signals);
    thread_on_unwind(run_here, loan->claimed, thread_ended_in_task);
    thread->context = nullptr;
    thread->frame = nullptr;
    filch_impl_v1_stack = nullptr;
    return nullptr;
}

/* False if the system refuses a thread. */
static bool run_on_new_stack(struct thread *thread, struct claimed *claimed)
{
    struct loan loan = {claimed, thread, filch_impl_v1_stack, signals_blocked()};
    size_t size = claimed->worker->scheduler->options.stack_size;
    pthread_t borrower;
    if (thread_start(&borrower, size > DEFAULT_STACK_SIZE ? size : DEFAULT_STACK_SIZE, run_borrowed,
                     &loan))
        return false;
    thread_join(borrower);
    adopt_workers(thread);
    return true;
}

void help_run(struct claimed *claimed)
{
    struct thread *thread = claimed->worker->local.thread;
    if (!stack_is_low(thread, claimed->task->group) || !run_on_new_stack(thread, claimed))
        run_here(claimed);
    claimed->task = nullptr;
}

bool help_claim(struct claimed *claimed, struct worker *worker, struct task *task, void *state)
{
    if (!task_claim(task, state))
        return false;
    note_stale_entry(worker->scheduler);
    *claimed = (struct claimed){worker, task, REF_CLAIM};
    return true;
}

bool help_claim_from_mailbox(struct claimed *claimed, struct worker *worker, void *tag)
{
    for (struct entry entry; mailbox_deliver(worker, tag, &entry);) {
        if (help_claim(claimed, worker, entry_task(entry), tag)) {
            claimed->refs += REF_PLACE;
            return true;
        }
        task_release(entry_task(entry), worker, REF_PLACE);
    }
    return false;
}
