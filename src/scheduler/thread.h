/* What filch knows about the calling thread. */
#ifndef FILCH_SCHEDULER_THREAD_H
#define FILCH_SCHEDULER_THREAD_H

#include "scheduler/worker.h"
#include "sync/wait_queue.h"

enum { KNOWN_PRODUCERS = 4 };

/* A thread's stay in a pool. A task that takes part in another pool's fork-join is in both. */
struct context {
    struct scheduler *scheduler;
    struct worker *worker;
    struct context *outer;
    filch_impl_stack *outer_fork_stack;
    struct wait_node helper_node; /* see scheduler/wait.h */
};

struct thread {
    struct context *context; /* the innermost; NULL in an outside thread */
    struct frame *frame;     /* likewise; see scheduler/frame.h */
    struct known_producer {
        uint64_t scheduler_id;
        struct producer *producer;
    } producers[KNOWN_PRODUCERS];
    bool forgot_a_producer;
    bool is_manager;                     /* and is running a task; see pool/manager.c */
    struct scheduler *own_pool;          /* the one that started the thread, if any */
    uintptr_t stack_middle, stack_limit; /* see task/help.h */
    struct waiter waiter;                /* it has nodes while it is in use */
    struct spin_history spin;            /* for waits */
    int64_t wait_began;
};

extern INTERNAL thread_local struct thread this_thread;

/* In a shared library, finding thread-local storage is a call. This keeps it to one. */
static inline struct thread *thread_self(void)
{
    struct thread *thread = &this_thread;
    __asm__("" : "+r"(thread));
    return thread;
}

/* The thread's worker in that pool; NULL if it is an outsider there. */
static inline struct worker *worker_of_thread(const struct thread *thread,
                                              const struct scheduler *scheduler)
{
    for (const struct context *context = thread->context; context; context = context->outer)
        if (context->scheduler == scheduler)
            return context->worker;
    return nullptr;
}

static inline struct worker *worker_here(const struct scheduler *scheduler)
{
    return worker_of_thread(&this_thread, scheduler);
}

/* The thread's innermost worker, if that is of this pool and its mode is usual; otherwise NULL. */
FORCE_INLINE struct worker *usual_worker(const struct thread *thread,
                                         const struct scheduler *scheduler)
{
    const struct context *context = thread->context;
    if (unlikely(!context || context->scheduler != scheduler) ||
        !mode_is_usual(scheduler_mode(scheduler)))
        return nullptr;
    assume(context->worker);
    return context->worker;
}

/* Whether the thread is in that worker's pool, and in no other since. False for NULL. */
static inline bool worker_is_innermost(const struct thread *thread, const struct worker *worker)
{
    return worker && worker == thread->context->worker;
}

static inline void context_enter(struct thread *thread, struct context *context,
                                 struct worker *worker)
{
    context->scheduler = worker->scheduler;
    context->worker = worker;
    context->outer = thread->context;
    context->outer_fork_stack = filch_impl_v1_stack;
    thread->context = context;
    worker->local.thread = thread;
    filch_impl_v1_stack = worker->forks.slots ? &worker->forks.fast : nullptr;
}

static inline void context_leave(struct thread *thread, const struct context *context)
{
    thread->context = context->outer;
    filch_impl_v1_stack = context->outer_fork_stack;
}

/* For thread_on_unwind, wherever a thread enters a pool. */
void thread_ended_in_task(void);

#endif
