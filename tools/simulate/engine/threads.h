/* Virtual threads on virtual CPUs.
 *
 * Each thread is a fiber with a clock of its own, and the one whose clock is furthest behind runs.
 * To save switches it may get a little ahead of the others, by no more than news of a store takes
 * to reach another core. Before anything that is contended it lets them catch up exactly.
 *
 * A thread that wakes takes its last CPU if that is idle, or else the next idle one. With none
 * idle it queues, until any CPU is freed or the thread on its last CPU yields or has had its slice.
 */
#ifndef FILCH_SIMULATE_THREADS_H
#define FILCH_SIMULATE_THREADS_H

#include "costs.h"
#include "memory/reclaim.h"
#include "stand_ins.h"

enum { MOST_CPUS = 256, THREAD_BITS = 10, MOST_THREADS = 1 << THREAD_BITS };

#define NEVER (INT64_MAX >> THREAD_BITS)

enum thread_state { ON_CPU, QUEUED, WAKING, ASLEEP, ENDED };

struct virtual_thread {
    void *registers[5];
    unsigned id;
    unsigned cpu; /* its present or last one */
    enum thread_state state;
    picoseconds due;         /* its clock, or when it next tries for a CPU */
    picoseconds owed;        /* what was left of its step when it was preempted */
    picoseconds on_cpu_from; /* when it got its CPU */
    picoseconds cpu_time;    /* until then */
    struct virtual_thread *next_queued;
    const volatile void *sleeps_on;
    signal_mask blocked_signals;
    bool is_punctual, is_in_barrier;

    picoseconds stores_done_at;
    unsigned read_depth, read_sections; /* of liburcu */
    void *library_state;                /* its this_thread */
    struct reader reader;
    void *fork_stack;
    void *(*run)(void *);
    void *arg;
};

struct running {
    picoseconds now;
    picoseconds horizon; /* past this, another thread must run */
    unsigned cpu;
    struct virtual_thread *thread;
};

extern struct running running;
extern unsigned cpu_count, thread_count;
extern struct virtual_thread threads[MOST_THREADS];

/* Runs `run(arg)` as the first thread. It must exit, not return. */
[[noreturn]] void threads_boot(void *(*run)(void *), void *arg);
/* The new thread is asleep on its own address. NULL if there are too many. */
struct virtual_thread *threads_create(void *(*run)(void *), void *arg);

/* Lets every thread that is behind the running one go first. */
void threads_catch_up(void);

static inline void spend(picoseconds span)
{
    running.now += span;
    if (unlikely(running.now > running.horizon))
        threads_catch_up();
}

static inline void spend_exactly(picoseconds span)
{
    running.now += span;
    threads_catch_up();
}

/* The calls below need the other threads to have caught up. */

/* Sleeps until woken through `key`. False if `deadline`, which may be NEVER, came first. */
bool threads_sleep(const volatile void *key, picoseconds deadline);
/* Wakes up to `most` of the threads that sleep on `key`, at the running thread's expense. */
void threads_wake(const volatile void *key, unsigned most);
void threads_yield(void);
/* Takes `span` from a thread that is on another CPU. */
void threads_interrupt(struct virtual_thread *thread, picoseconds span);

picoseconds threads_cpu_time(const struct virtual_thread *thread);

#endif
