/* Which CPUs threads may use, on Unix systems that cannot list a process's threads. */
#include <sched.h>
#include <unistd.h>

#ifdef __FreeBSD__
#include <pthread_np.h>
#endif

#include "platform/cgroup.h"
#include "platform/posix/posix.h"

/* `count` is 0 if no mask is known. */
static unsigned usable(long count)
{
    if (count <= 0)
        count = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
    return cgroup_cap(count > 0 ? (unsigned)count : 0);
#else
    return count > 0 ? (unsigned)count : 1;
#endif
}

#ifdef CPU_COUNT

static cpu_set_t own_mask(void)
{
    cpu_set_t mask;
    if (pthread_getaffinity_np(pthread_self(), sizeof mask, &mask) != 0)
        CPU_ZERO(&mask);
    return mask;
}

/* On Linux it is the main thread's. */
static cpu_set_t mask_of_process(void)
{
    cpu_set_t mask;
    return sched_getaffinity(getpid(), sizeof mask, &mask) == 0 ? mask : own_mask();
}

unsigned cpus_usable(void)
{
    KEEP_ERRNO;
    cpu_set_t mask = own_mask();
    return usable(CPU_COUNT(&mask));
}

unsigned cpus_of_process(void)
{
    KEEP_ERRNO;
    cpu_set_t mask = mask_of_process();
    return usable(CPU_COUNT(&mask));
}

void thread_join_process(void)
{
    KEEP_ERRNO;
    cpu_set_t mask = mask_of_process();
    pthread_setaffinity_np(pthread_self(), sizeof mask, &mask);
}

#else /* macOS has no masks. */

unsigned cpus_usable(void)
{
    KEEP_ERRNO;
    return usable(0);
}

unsigned cpus_of_process(void)
{
    return cpus_usable();
}

void thread_join_process(void) {}

#endif

/* The caller has inherited the mask that its creator had then. */
unsigned cpus_of_creator(uint64_t identity)
{
    return identity && thread_cpu_time(identity) < 0 ? 0 : cpus_usable();
}

void thread_follow(uint64_t identity)
{
    (void)identity;
}

void thread_pin(unsigned index)
{
    (void)index;
}
