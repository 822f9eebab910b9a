/* What filch needs from the operating system: primitives, and no policy.
 *
 * posix.c has what every system shares. linux.c or portable.c has the rest.
 */
#ifndef FILCH_PLATFORM_PLATFORM_H
#define FILCH_PLATFORM_PLATFORM_H

#include <filch/base.h>
#include <pthread.h>

#include "base/atomics.h"

/* Time, in nanoseconds on the monotonic clock. A deadline of FILCH_FOREVER never comes. */

enum { MICROSECOND = 1000, MILLISECOND = 1000000, SECOND = 1000000000 };

int64_t clock_now(void);

static inline int64_t time_add(int64_t time, int64_t span)
{
    return span > FILCH_FOREVER - time ? FILCH_FOREVER : time + span;
}

static inline int64_t time_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t deadline_after(int64_t timeout)
{
    if (timeout == FILCH_FOREVER)
        return FILCH_FOREVER;
    return timeout > 0 ? time_add(clock_now(), timeout) : 0;
}

static inline int64_t timeout_until(int64_t deadline)
{
    return deadline == FILCH_FOREVER ? FILCH_FOREVER : deadline - clock_now();
}

/* Sleeping on a word. */

/* Sleeps while `*word == expected`, or returns for no reason. False once the deadline is past. */
bool futex_wait(_Atomic(uint32_t) *word, uint32_t expected, int64_t deadline);
/* Wakes all who sleep on `word`, without reading it. */
void futex_wake(_Atomic(uint32_t) *word);
/* Makes the calling thread's deadlines sharp, at some cost in power, or as lax as they were. */
void thread_set_punctual(bool punctual);

/* The process-wide barrier. */

/* Whether barrier_all_threads can be used. A sandbox may take it away at any time. */
bool barrier_prepare(void);
/* Acts as a full fence on every thread of the process. False if that could not be done. */
bool barrier_all_threads(void);
/* Whether liburcu would abort, because the barrier that it found at load is now refused. */
bool barrier_was_revoked(void);

/* Threads. */

/* Starts a thread with all asynchronous signals blocked. Returns 0 or a negative errno value. */
int thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *arg);
void thread_set_name(const char *name);
/* Pins the calling thread to the CPU at `index` in its present mask, counting round. */
void thread_pin(unsigned index);
void thread_yield(void);
/* The same number for threads whose present CPUs share their last cache. */
unsigned thread_cache(void);

enum thread_run_state { THREAD_RUNNABLE, THREAD_ASLEEP, THREAD_STATE_UNKNOWN };

/* Names the calling thread to the three calls below. It is harmless once the thread has ended. */
uint64_t thread_identity(void);
/* Negative if it cannot be read. */
int64_t thread_cpu_time(uint64_t identity);
enum thread_run_state thread_run_state(uint64_t identity);
/* The number by which debuggers know the thread; 0 if there is none. */
unsigned thread_system_id(uint64_t identity);

/* The CPUs that the calling thread may use, given its mask and the process's quota; at least 1. */
unsigned cpus_usable(void);
/* Call in a forked child, before anything else here. */
void platform_after_fork(void);

/* Copies memory as a debugger would: it may be changing, freed or unmapped. False if it is
 * unmapped, or the system refuses. */
bool memory_peek(void *copy, const void *address, size_t size);

/* Zeroed pages. Both return NULL on failure. */

/* Memory that is about to be used. */
void *pages_allocate(size_t size);
/* Address space that takes memory only where it is touched. */
void *pages_reserve(size_t size);
/* Gives back the memory of a page-aligned range, which stays mapped. */
void pages_discard(void *start, size_t size);
void pages_release(void *start, size_t size);

#endif
