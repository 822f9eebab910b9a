/* Plain POSIX in place of linux/: no process-wide barrier, no thread states. */
#include <time.h>
#include <unistd.h>

#if defined(__APPLE__)
#include <mach/mach.h>
#elif defined(__FreeBSD__)
#include <pthread_np.h>
#endif

#include "platform/posix/posix.h"

void thread_set_punctual(bool punctual)
{
    (void)punctual;
}

bool barrier_prepare(void)
{
    return false;
}

bool barrier_all_threads(void)
{
    return false;
}

bool barrier_was_revoked(void)
{
    return false;
}

void thread_set_name(const char *name)
{
    KEEP_ERRNO;
#ifdef __APPLE__
    pthread_setname_np(name);
#else
    pthread_setname_np(pthread_self(), name);
#endif
}

unsigned thread_cache(void)
{
    return 0;
}

bool thread_sleeps_on_lock(uint64_t identity)
{
    (void)identity;
    return true;
}

bool thread_children_compute(uint64_t identity)
{
    (void)identity;
    return false;
}

uint64_t address_space_used(void)
{
    return 0;
}

#ifdef __APPLE__

/* An identity is the thread's Mach port. */
uint64_t thread_identity(void)
{
    return pthread_mach_thread_np(pthread_self());
}

int64_t thread_cpu_time(uint64_t identity)
{
    thread_basic_info_data_t info;
    mach_msg_type_number_t size = THREAD_BASIC_INFO_COUNT;
    if (thread_info((thread_t)identity, THREAD_BASIC_INFO, (thread_info_t)&info, &size) !=
        KERN_SUCCESS)
        return -1;
    return ((int64_t)info.user_time.seconds + info.system_time.seconds) * SECOND +
           ((int64_t)info.user_time.microseconds + info.system_time.microseconds) * MICROSECOND;
}

#else

/* An identity is the thread's CPU clock, with a bit above it if there is one. */
uint64_t thread_identity(void)
{
    clockid_t clock;
    if (pthread_getcpuclockid(pthread_self(), &clock) != 0)
        return 0;
    return UINT64_C(1) << 32 | (uint32_t)clock;
}

int64_t thread_cpu_time(uint64_t identity)
{
    KEEP_ERRNO;
    struct timespec used;
    if (!identity || clock_gettime((clockid_t)(uint32_t)identity, &used) != 0)
        return -1;
    return (int64_t)used.tv_sec * SECOND + used.tv_nsec;
}

#endif

unsigned thread_system_id(uint64_t identity)
{
    (void)identity;
    return 0;
}

enum thread_run_state thread_run_state(uint64_t identity)
{
    (void)identity;
    return THREAD_STATE_UNKNOWN;
}

/* The kernel does the reading, and reports a bad address instead of raising a signal. */
bool memory_peek(void *copy, const void *address, size_t size)
{
    KEEP_ERRNO;
    DEFER_CANCELLATION;
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    bool copied = write(ends[1], address, size) == (ssize_t)size &&
                  read(ends[0], copy, size) == (ssize_t)size;
    close(ends[0]);
    close(ends[1]);
    return copied;
}
