/** @file
 * Pools: configuration, sizing and lifecycle.
 */
#ifndef FILCH_POOL_H
#define FILCH_POOL_H

#include <filch/base.h>

/** The most workers that one pool can have. */
#define FILCH_MAX_WORKERS 8192

/** Where a pool gets its memory, apart from thread stacks and fork stacks, which are mapped.
 * Any thread may call either function, several at once, until the pool is destroyed and its last
 * group, future and timer is released. They must not call filch. */
typedef struct {
    /** Returns `size` bytes at a multiple of `alignment` (a power of two), or NULL. */
    void *(*allocate)(void *context, size_t size, size_t alignment);
    /** Takes back a block; `size` is what was asked for. */
    void (*release)(void *context, void *block, size_t size);
    void *context; /**< Passed to both. */
} filch_allocator;

/** How to make a pool. Zero in any field means its default. */
typedef struct {
    /** Prefix of thread names; copied, and cut to 10 bytes there. Default "filch". */
    const char *name;
    /** Workers kept alive, even with nothing to do. Default 0. */
    unsigned min_workers;
    /** A hard cap on workers, stand-ins for blocked ones included. Equal to `parallelism`, it turns
     * stand-ins off. Default: the largest of 32, 4 x CPUs, `min_workers` and `parallelism`, which
     * gives way if it is all that keeps a wait in filch from ending. */
    unsigned max_workers;
    /** Threads that run tasks at once; lowered to `max_workers`. Default: the environment's
     * `FILCH_WORKERS`, or else the usable CPUs, and at least `min_workers`. */
    unsigned parallelism;
    /** A worker beyond `min_workers` retires after this long without work. Default 10,000. */
    unsigned idle_timeout_ms;
    /** The most outside submissions that may be queued and not yet started. Default: no limit. */
    size_t queue_limit;
    /** Bytes of stack per worker, from 64 KiB to 64 GiB. Default 16 MiB, or 8 MiB where less than
     * 4 GiB of address space is left. On 32 bits it is at most 1 GiB. */
    size_t stack_size;
    /** Start all submissions in one order. Implied by `max_workers` 1. */
    bool fifo;
    /** Pin each worker to one CPU of the creating thread's mask, in turn. Linux only. */
    bool pin_workers;
    /** How long an idle worker looks for work, and a waiter for its result, before it sleeps.
     * Negative: not at all. Default: learnt from the gaps in the program's work, and under 1 ms;
     * none on a single CPU. */
    int64_t spin_ns;
    /** Runs on each new worker before its first task. `index` is unique among living workers.
     * A calling thread that takes part in a fork-join is no worker and runs no hook. */
    void (*on_worker_start)(void *context, unsigned index);
    /** Runs on each worker after its last task. Neither hook may use the pool. */
    void (*on_worker_exit)(void *context, unsigned index);
    void *hook_context;        /**< Passed to both hooks. */
    filch_allocator allocator; /**< Give both functions or neither. Default: malloc and mmap. */
    /** Workers block the signals that the creating thread blocks, always, as plain threads would.
     * Default: they block what a task's submitter blocks, and every signal while they are at rest.
     */
    bool inherit_signal_mask;
} filch_config;

/** What filch_pool_shutdown() does with tasks that have not started. */
typedef enum {
    FILCH_DRAIN,  /**< Run them, delayed ones when they are due. Running tasks may submit more. */
    FILCH_DISCARD /**< Cancel them. Running tasks see filch_cancelled() and cannot submit. */
} filch_shutdown_mode;

/** Makes a pool, with its manager thread and `min_workers` workers. They get the calling thread's
 * CPU mask and priority, and each task starts in its floating-point mode. On failure `*pool` is
 * NULL and nothing is left behind.
 * @return 0; `-EINVAL` for a bad field, or a `FILCH_WORKERS` that is needed and is not a number
 * from 1 to #FILCH_MAX_WORKERS; `-ENOMEM`; `-EAGAIN` if the system refuses a thread. */
FILCH_API int filch_pool_create(filch_pool **pool, const filch_config *config);

/** Sets the configuration of the default pool, ahead of its first use. That pool has the CPUs of
 * the whole process, and its tasks start in C's default floating-point mode.
 * @return 0; `-EBUSY` once that pool exists; `-EINVAL` as for filch_pool_create(). */
FILCH_API int filch_default_pool_configure(const filch_config *config);

/** Waits for a moment when no task is queued, delayed or running, and makes all that the tasks
 * wrote visible. A periodic timer counts only while a run of it is due. It runs no task itself.
 * @return 0; `-ETIMEDOUT`; `-EDEADLK` from a task of this pool; `-ESHUTDOWN` in a forked child. */
FILCH_API int filch_pool_wait(filch_pool *pool, int64_t timeout);

/** Stops starting tasks, and returns at once. Submissions are still accepted. Running tasks go on:
 * they finish their fork-joins, with no new thieves, and may run tasks that they wait for. Any
 * other wait lasts until the resume. Pauses do not nest.
 * @return 0; `-ESHUTDOWN`. */
FILCH_API int filch_pool_pause(filch_pool *pool);

/** Ends a pause, if there is one. The tasks that it held back see what the caller wrote before.
 * @return 0; `-ESHUTDOWN`. */
FILCH_API int filch_pool_resume(filch_pool *pool);

/** Sets new bounds, and returns at once. Workers past the new maximum retire when their task ends.
 * The parallelism is worked out again, and the pool takes the calling thread's CPU mask if that is
 * larger than its own. `max_workers` 0 means its default.
 * @return 0; `-EINVAL`; `-ESHUTDOWN`. */
FILCH_API int filch_pool_resize(filch_pool *pool, unsigned min_workers, unsigned max_workers);

/** Refuses outside submissions from now on, ends a pause, cancels periodic timers, and waits like
 * filch_pool_wait(). It may be repeated, and a discard may follow a drain. A submission that races
 * with it is either refused or accounted for before it returns 0. Once the last task has ended the
 * pool's threads end, and the call joins them if its timeout allows.
 * @return 0; `-ETIMEDOUT`, and the shutdown goes on; `-EINVAL`; `-EDEADLK` from a task of this
 * pool, and nothing changes; `-ESHUTDOWN` in a forked child. */
FILCH_API int filch_pool_shutdown(filch_pool *pool, filch_shutdown_mode mode, int64_t timeout);

/** Drains the pool, joins every thread and frees it. NULL does nothing. No other thread may start a
 * call on the pool from now on. Groups, futures and timers stay valid until they are released; the
 * last release frees what is left of the pool.
 * @return 0; `-EDEADLK` from a task of this pool, and nothing changes. */
FILCH_API int filch_pool_destroy(filch_pool *pool);

/** Like filch_pool_destroy(), but it returns at once, so a task of the pool may call it. The pool
 * drains and frees itself, and then calls `closed(arg)`, unless that is NULL, on any thread. */
FILCH_API void filch_pool_close(filch_pool *pool, filch_fn closed, void *arg);

/** How many threads run the pool's tasks at once; 1 if the default pool cannot be made. */
FILCH_API unsigned filch_pool_parallelism(filch_pool *pool);

/** Says that the calling task is about to block, so that another thread takes its place at once.
 * Calls nest, keep `errno`, and do nothing outside a task. A region that is left open ends
 * when the thread is in no task any more. */
FILCH_API void filch_blocking_begin(void);

/** Ends the innermost blocking region. It never waits. */
FILCH_API void filch_blocking_end(void);

/** @cond */
FILCH_API int filch_pool_create_sized(filch_pool **pool, const filch_config *config, size_t size);
FILCH_API int filch_default_pool_configure_sized(const filch_config *config, size_t size);
/* For C++: a word that the pool keeps for its maker. NULL means the calling task's pool. */
FILCH_API void **filch_impl_v2_pool_data(filch_pool *pool);
#define filch_default_pool_configure(...)                                                          \
    filch_default_pool_configure_sized(__VA_ARGS__, sizeof(filch_config))
#define filch_pool_create(...) filch_pool_create_sized(__VA_ARGS__, sizeof(filch_config))
/** @endcond */

#endif
