/* Which CPUs threads may use. */
#include <ctype.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "platform/cgroup.h"
#include "platform/kernel_files.h"
#include "platform/posix/posix.h"
#include "platform/topology.h"

/* The most that a kernel can be built for. */
enum { MOST_CPUS = 8192 };

unsigned thread_cache(void)
{
    KEEP_ERRNO;
    static _Atomic(uint16_t) leaders_plus_one[MOST_CPUS]; /* 0 until it has been read */
    unsigned cpu = (unsigned)sched_getcpu() % MOST_CPUS;
    uint16_t known = atomic_load_explicit(&leaders_plus_one[cpu], memory_order_relaxed);
    if (!known) {
        known = (uint16_t)(topology_cache_leader("", cpu) % MOST_CPUS + 1);
        atomic_store_explicit(&leaders_plus_one[cpu], known, memory_order_relaxed);
    }
    return known - 1U;
}

struct cpu_mask {
    cpu_set_t sets[MOST_CPUS / CPU_SETSIZE];
};

static unsigned count_of(const struct cpu_mask *mask)
{
    return (unsigned)CPU_COUNT_S(sizeof *mask, mask->sets);
}

/* Thread 0 is the caller. A mask that cannot be read is empty. */
static void read_mask(pid_t thread, struct cpu_mask *mask)
{
    KEEP_ERRNO;
    if (sched_getaffinity(thread, sizeof *mask, mask->sets) != 0)
        *mask = (struct cpu_mask){};
}

/* The kernel refuses an empty mask. */
static void adopt_mask(const struct cpu_mask *mask)
{
    KEEP_ERRNO;
    sched_setaffinity(0, sizeof *mask, mask->sets);
}

void thread_pin(unsigned index)
{
    struct cpu_mask mask;
    read_mask(0, &mask);
    unsigned count = count_of(&mask);
    unsigned seen = 0;
    for (size_t cpu = 0; seen < count; cpu++)
        if (CPU_ISSET_S(cpu, sizeof mask, mask.sets) && seen++ != index % count)
            CPU_CLR_S(cpu, sizeof mask, mask.sets);
    adopt_mask(&mask);
}

static unsigned usable_in(const struct cpu_mask *mask)
{
    return cgroup_cap(count_of(mask));
}

unsigned cpus_usable(void)
{
    struct cpu_mask mask;
    read_mask(0, &mask);
    return usable_in(&mask);
}

struct mask_union {
    struct cpu_mask mask;
    unsigned online;
};

/* Returns true once no other thread could add to the union. */
static bool add_unless_ours(int thread, void *context)
{
    struct mask_union *all = context;
    struct cpu_mask wider;
    read_mask(thread, &wider);
    CPU_OR_S(sizeof wider, wider.sets, wider.sets, all->mask.sets);
    if (CPU_EQUAL_S(sizeof wider, wider.sets, all->mask.sets) || thread_is_ours((unsigned)thread))
        return false;
    all->mask = wider;
    return count_of(&wider) == all->online;
}

/* 0 if unknown. The file is a list such as "0-3,8-11". */
static unsigned cpus_online(void)
{
    char list[256];
    kernel_file_read("/sys/devices/system/cpu/online", list, sizeof list);
    unsigned long count = 0;
    for (char *rest = list; isdigit((unsigned char)*rest); rest++) {
        unsigned long first = strtoul(rest, &rest, 10);
        count += *rest == '-' ? strtoul(rest + 1, &rest, 10) - first + 1 : 1;
        if (*rest != ',')
            return *rest == '\n' ? (unsigned)count : 0;
    }
    return 0;
}

static struct cpu_mask mask_of_process(void)
{
    struct mask_union all = {.online = cpus_online()};
    /* These two need no /proc, and the first nearly always settles it. */
    if (!add_unless_ours(getpid(), &all) &&
        !add_unless_ours((int)thread_system_id(thread_identity()), &all))
        kernel_directory_any("/proc/self/task", add_unless_ours, &all);
    return all.mask;
}

unsigned cpus_of_process(void)
{
    struct cpu_mask mask = mask_of_process();
    return usable_in(&mask);
}

/* These are system calls, since musl's functions of the same names do nothing. */
static void adopt_priority(pid_t thread)
{
    KEEP_ERRNO;
    struct sched_param parameters;
    long policy = syscall(SYS_sched_getscheduler, thread);
    /* SCHED_RESET_ON_FORK asks that no new thread inherit the priority. */
    if (policy < 0 || policy & SCHED_RESET_ON_FORK)
        return;
    if (syscall(SYS_sched_getparam, thread, &parameters) == 0)
        syscall(SYS_sched_setscheduler, 0, policy, &parameters);
    errno = 0;
    int nice = getpriority(PRIO_PROCESS, (id_t)thread);
    if (!errno)
        setpriority(PRIO_PROCESS, 0, nice);
}

void thread_join_process(void)
{
    struct cpu_mask mask = mask_of_process();
    adopt_mask(&mask);
    adopt_priority(getpid());
}

/* The id may have passed to another process, but a CPU clock can be read only within this one. */
static bool read_mask_if_alive(uint64_t identity, struct cpu_mask *mask)
{
    read_mask((pid_t)thread_system_id(identity), mask);
    return thread_cpu_time(identity) >= 0;
}

unsigned cpus_of_creator(uint64_t identity)
{
    struct cpu_mask mask;
    return read_mask_if_alive(identity, &mask) ? usable_in(&mask) : 0;
}

void thread_follow(uint64_t identity)
{
    struct cpu_mask mask;
    if (read_mask_if_alive(identity, &mask))
        adopt_mask(&mask);
}

void platform_after_fork(void)
{
    threads_after_fork();
}
