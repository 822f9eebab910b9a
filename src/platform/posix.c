/* The primitives that need only POSIX. */
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

#include "platform/platform.h"

#ifndef MAP_POPULATE
#define MAP_POPULATE 0
#endif
#ifndef MAP_NORESERVE
#define MAP_NORESERVE 0
#endif

int64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SECOND + now.tv_nsec;
}

int thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *arg)
{
    pthread_attr_t attributes;
    int error = pthread_attr_init(&attributes);
    if (error)
        return -error;
    /* It is 128 KiB on 64-bit Arm. */
    size_t least = (size_t)PTHREAD_STACK_MIN;
    error = pthread_attr_setstacksize(&attributes, stack_size > least ? stack_size : least);
    if (!error) {
        /* A task's own faults must still reach the program's handlers. */
        static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT};
        sigset_t blocked, previous;
        sigfillset(&blocked);
        for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++)
            sigdelset(&blocked, faults[i]);
        pthread_sigmask(SIG_SETMASK, &blocked, &previous);
        error = pthread_create(thread, &attributes, run, arg);
        pthread_sigmask(SIG_SETMASK, &previous, NULL);
    }
    pthread_attr_destroy(&attributes);
    return -error;
}

void thread_yield(void)
{
    sched_yield();
}

static void *map(size_t size, int flags)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | flags, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

void *pages_allocate(size_t size)
{
    /* One call for all the pages is several times cheaper than a fault for each. */
    return map(size, MAP_POPULATE);
}

void *pages_reserve(size_t size)
{
    return map(size, MAP_NORESERVE);
}

void pages_discard(void *start, size_t size)
{
    madvise(start, size, MADV_DONTNEED);
}

void pages_release(void *start, size_t size)
{
    munmap(start, size);
}
