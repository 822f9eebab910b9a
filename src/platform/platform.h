/* What filch needs from the operating system: primitives, and no policy.
 *
 * posix/ has what Unix systems share, and linux/ or portable/ has the rest. windows/ stands alone,
 * but for the mutexes and keys that mingw-w64's pthreads supply. No call changes errno or is a
 * cancellation point. None calls malloc on a thread that thread_start made, except to start
 * another: a thread's first malloc costs 64 MB of address space under glibc.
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

/* Whether barrier_all_threads can be used, and is quick. A sandbox may take it away at any time. */
bool barrier_prepare(void);
/* Acts as a full fence on every thread of the process. False if that could not be done. */
bool barrier_all_threads(void);
/* Whether to avoid liburcu: it would abort if the barrier that it found at load is now refused, and
 * crawl if that barrier is slow. */
bool barrier_was_revoked(void);

/* The calling thread's signal mask. Only 0, which blocks nothing, has a meaning of its own. */

typedef uint64_t signal_mask;

signal_mask signals_blocked(void);
/* Blocks these signals, and unblocks the others. */
void signals_block(signal_mask mask);
/* All but the signals that a thread's own faults raise. */
signal_mask signals_all(void);

/* Threads. */

/* Starts a thread with signals_all() blocked. Returns 0 or a negative errno value. */
int thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *arg);
/* Only these three may be given what thread_start returned, which on Windows is no pthread. */
void thread_join(pthread_t thread);
/* Returns 0; -EBUSY if the thread has not ended; or -ENOSYS if the system cannot tell. */
int thread_try_join(pthread_t thread);
void thread_detach(pthread_t thread);
/* Calls `body(arg)`, and `unwound()` if pthread_exit or cancellation ends the thread inside it. */
void thread_on_unwind(void (*body)(void *), void *arg, void (*unwound)(void));
/* Bytes left on the calling thread's stack; SIZE_MAX if it is on one that the system does not
 * know of, such as a fiber's. */
size_t stack_left(void);
void thread_set_name(const char *name);
/* Pins the calling thread to the CPU at `index` in its present mask, counting round. */
void thread_pin(unsigned index);
void thread_yield(void);
/* The same number for threads whose present CPUs share their last cache. */
unsigned thread_cache(void);

enum thread_run_state { THREAD_RUNNABLE, THREAD_ASLEEP, THREAD_STATE_UNKNOWN };

/* Names the calling thread to the calls below. It is harmless once the thread has ended. */
uint64_t thread_identity(void);
/* Negative if it cannot be read. */
int64_t thread_cpu_time(uint64_t identity);
enum thread_run_state thread_run_state(uint64_t identity);
/* The number by which debuggers know the thread; 0 if there is none. */
unsigned thread_system_id(uint64_t identity);
/* Whether a sleeping thread is in a futex, as it is when it waits for a lock. True if unknown. */
bool thread_sleeps_on_lock(uint64_t identity);
/* Whether a child process of the thread, or a descendant of one, is runnable. False if unknown. */
bool thread_children_compute(uint64_t identity);

/* CPUs. Each count is that of a mask, capped by the process's quota of at most 100 ms ago. */

/* For the calling thread's mask; at least 1. */
unsigned cpus_usable(void);
/* For the union of the masks of the threads that thread_start did not make; at least 1. */
unsigned cpus_of_process(void);
/* Gives the calling thread that union, and the main thread's priority as far as is permitted. */
void thread_join_process(void);
/* For another thread's mask; 0 if that thread has ended. */
unsigned cpus_of_creator(uint64_t identity);
/* Gives the calling thread that mask, unless that thread has ended. */
void thread_follow(uint64_t identity);

#ifdef _WIN32 /* which has no fork(); mingw-w64's macro would leave the handlers unused */
#undef pthread_atfork
#define pthread_atfork(before, in_parent, in_child)                                                \
    ((void)(before), (void)(in_parent), (void)(in_child))
#endif

/* Call in a forked child, before anything else here. */
void platform_after_fork(void);

/* Copies memory as a debugger would: it may be changing, freed or unmapped. False if it is
 * unmapped, or the system refuses. */
bool memory_peek(void *copy, const void *address, size_t size);

/* Zeroed pages. Both return NULL on failure. */

/* Memory that is about to be used. */
void *pages_allocate(size_t size);
/* Inaccessible address space, which counts against no limit on memory. */
void *pages_reserve(size_t size);
/* Makes part of a reservation usable, keeping what it holds. The offset and the size are multiples
 * of 64 KiB. False if a limit forbids it. */
bool pages_commit(void *start, size_t size);
/* Gives back the memory of a committed range, which stays usable: it reads as zero, or as before.
 */
void pages_discard(void *start, size_t size);
/* Takes the whole of an allocation or a reservation. */
void pages_release(void *start, size_t size);
/* How much more can be mapped; SIZE_MAX if nothing caps it. Where the system does not say how much
 * is in use, it is the cap itself. */
size_t address_space_left(void);

#endif
