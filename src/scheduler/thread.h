/* What filch knows about the calling thread. */
#ifndef FILCH_SCHEDULER_THREAD_H
#define FILCH_SCHEDULER_THREAD_H

#include "scheduler/scheduler.h"
#include "sleep/spin.h"

enum { KNOWN_PORTS = 4 };

/* A stay in a pool. A task that takes part in another pool's fork-join is in both. */
struct visit {
    struct scheduler *scheduler;
    struct worker *worker;
    struct visit *outer;
    struct filch_impl_stack *outer_fork_stack;
};

struct chores {
    /* Returns when to call again, at the latest. */
    int64_t (*perform)(struct chores *chores);
};

struct thread {
    struct visit *visit; /* the innermost; NULL in an outside thread */
    struct known_port {
        uint64_t scheduler_id;
        struct port *port;
    } ports[KNOWN_PORTS];
    struct spin spin; /* for waits */
    /* Set while a manager runs a task for lack of threads: what it must still do during waits. */
    struct chores *chores;
    struct frame *cancelling; /* the jobs that it is ending in cancelling calls */
};

extern _Thread_local struct thread this_thread __attribute__((visibility("hidden")));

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
    for (const struct visit *visit = thread->visit; visit; visit = visit->outer)
        if (visit->scheduler == scheduler)
            return visit->worker;
    return NULL;
}

/* Whether the thread is in that worker's pool, and in no other since. False for NULL. */
static inline bool worker_is_innermost(const struct thread *thread, const struct worker *worker)
{
    return worker && worker == thread->visit->worker;
}

static inline struct worker *worker_here(const struct scheduler *scheduler)
{
    return worker_of_thread(&this_thread, scheduler);
}

#endif
