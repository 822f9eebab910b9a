/* The pool: a scheduler, the threads that serve it, and the manager that decides how many. */
#ifndef FILCH_POOL_POOL_H
#define FILCH_POOL_POOL_H

#include "observe/trace.h"
#include "pool/config.h"
#include "pool/monitor.h"
#include "pool/sweeper.h"
#include "pool/threads.h"
#include "task/timers.h"

/* How many permits and workers there may be. It changes under the control lock. */
struct sizing {
    struct bounds bounds;
    unsigned bonus;     /* permits for short blocks; see pool/monitor.h */
    unsigned cap_raise; /* workers beyond the default cap; likewise */
    int permits, cap;   /* as the idle word has them */
    bool is_elastic;

    _Atomic(int64_t) cpus_known_until;
    _Atomic(uint64_t) manager_identity;
    _Atomic(uint64_t) wider_thread; /* whose CPU mask the manager is to take; 0 for none */
    _Atomic(bool) process_is_wider;
    _Atomic(unsigned) mask_changes; /* of the manager's, which workers follow */
};

enum manager_fate { MANAGER_SERVES, MANAGER_IS_TO_FREE_POOL, MANAGER_HAS_ENDED };

struct filch_pool {
    struct task_pool tasks;
    struct settings settings;
    bool is_default;
    void *makers_data; /* see filch_impl_v2_pool_data */
    signal_mask creators_signals;

    pthread_mutex_t control_lock; /* for the lifecycle and the sizing */
    struct sizing sizing;

    /* See pool/lifecycle.c. */
    _Atomic(bool) submitters_are_visible;
    _Atomic(unsigned) waiters; /* threads in pool_await_quiescence or pool_shut_down */
    _Atomic(int) manager_fate;
    pthread_mutex_t join_lock;
    pthread_t manager;
    bool has_manager;
    filch_fn on_closed;
    void *on_closed_arg;

    struct threads threads;
    struct monitor monitor;
    struct sweeper sweeper;
};

/* sizing.c */

/* Makes the idle word agree with the sizing and the lifecycle, and looks for work that this lets
 * run. With the control lock, or before the pool is shared. */
void sizing_apply(filch_pool *pool);
/* Likewise. Returns 0, or -EINVAL for the settings' bounds. */
int sizing_set_cpus(filch_pool *pool, unsigned cpus);
int pool_resize(filch_pool *pool, unsigned min_workers, unsigned max_workers);
/* Reads the CPU mask and the quota again, if what is known has grown old. */
void pool_follow_cpus(filch_pool *pool, int64_t now);
/* For the manager. */
void pool_widen_mask(filch_pool *pool);

/* stages.c */

/* Each returns 0 or -ESHUTDOWN. */
int pool_set_paused(filch_pool *pool, bool is_paused);
/* Steps 1 and 2 of a shutdown; the stage is POOL_DRAINING or POOL_DISCARDING. */
void pool_refuse_work(filch_pool *pool, enum lifecycle stage);
/* Step 3, if its time has come. Returns 0 once the pool has stopped, and otherwise when to try
 * again at the latest. */
int64_t pool_try_to_stop(filch_pool *pool);
void pool_stop(filch_pool *pool);

/* manager.c */

/* Serves until the pool has stopped, and joins its other threads. */
void manager_serve(filch_pool *pool);
/* What must go on while the manager is in a task that waits. Returns when to call again. */
int64_t manager_keep_up(filch_pool *pool);

/* lifecycle.c */

int pool_create(filch_pool **created, const struct settings *settings, bool is_default);
/* Each is for a thread that is in no task of the pool, except pool_close. */
bool pool_await_quiescence(filch_pool *pool, int64_t deadline);
bool pool_shut_down(filch_pool *pool, enum lifecycle stage, int64_t deadline);
void pool_destroy(filch_pool *pool);
void pool_close(filch_pool *pool, filch_fn on_closed, void *arg);

#endif
