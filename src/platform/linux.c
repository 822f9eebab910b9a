/* The primitives that Linux does better than POSIX. */
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "platform/cgroup.h"
#include "platform/platform.h"
#include "platform/topology.h"

bool futex_wait(_Atomic(uint32_t) *word, uint32_t expected, int64_t deadline)
{
    struct timespec until = {deadline / SECOND, deadline % SECOND};
    int saved = errno;
    long result = syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
                          deadline == FILCH_FOREVER ? NULL : &until, NULL, FUTEX_BITSET_MATCH_ANY);
    bool in_time = result == 0 || errno != ETIMEDOUT;
    errno = saved;
    return in_time;
}

void futex_wake(_Atomic(uint32_t) *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

void thread_set_punctual(bool punctual)
{
    /* A slack of 0 restores what the thread was born with. */
    prctl(PR_SET_TIMERSLACK, punctual ? 1UL : 0UL, 0UL, 0UL, 0UL);
}

static bool membarrier(int command)
{
    return syscall(SYS_membarrier, command, 0, 0) >= 0;
}

bool barrier_prepare(void)
{
    return membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

/* On x86 the kernel takes a page away by interrupting each CPU that runs the process, and an
 * interrupt is a fence. Other processors need no interrupt for it. */
static bool barrier_by_page_shootdown(void)
{
#if defined(__x86_64__)
    enum { PAGE = 4096 };
    void *page = pages_allocate(PAGE);
    if (!page)
        return false;
    bool done = mprotect(page, PAGE, PROT_NONE) == 0;
    pages_release(page, PAGE);
    return done;
#else
    return false;
#endif
}

bool barrier_all_threads(void)
{
    return membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) || barrier_by_page_shootdown();
}

bool barrier_was_revoked(void)
{
    return !barrier_prepare() || !membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
}

void thread_set_name(const char *name)
{
    prctl(PR_SET_NAME, name, 0UL, 0UL, 0UL);
}

/* The most that a kernel can be built for. */
enum { MOST_CPUS = 8192 };

unsigned thread_cache(void)
{
    static _Atomic(uint16_t) leaders_plus_one[MOST_CPUS]; /* 0 until it has been read */
    unsigned cpu = (unsigned)sched_getcpu() % MOST_CPUS;
    uint16_t known = atomic_load_explicit(&leaders_plus_one[cpu], memory_order_relaxed);
    if (!known) {
        int saved = errno;
        known = (uint16_t)(topology_cache_leader("", cpu) % MOST_CPUS + 1);
        atomic_store_explicit(&leaders_plus_one[cpu], known, memory_order_relaxed);
        errno = saved;
    }
    return known - 1U;
}

struct cpu_mask {
    cpu_set_t sets[MOST_CPUS / CPU_SETSIZE];
};

static unsigned read_mask(struct cpu_mask *mask)
{
    if (sched_getaffinity(0, sizeof *mask, mask->sets) != 0)
        return 0;
    return (unsigned)CPU_COUNT_S(sizeof *mask, mask->sets);
}

void thread_pin(unsigned index)
{
    struct cpu_mask mask;
    unsigned count = read_mask(&mask);
    unsigned seen = 0;
    for (size_t cpu = 0; seen < count; cpu++)
        if (CPU_ISSET_S(cpu, sizeof mask, mask.sets) && seen++ != index % count)
            CPU_CLR_S(cpu, sizeof mask, mask.sets);
    if (count)
        sched_setaffinity(0, sizeof mask, mask.sets);
}

/* Reading the quota takes longer than all the rest of making a pool, so it is kept for a second. */
static unsigned recent_quota(void)
{
    static _Atomic(int64_t) valid_until;
    static _Atomic(unsigned) quota;
    int64_t now = clock_now();
    if (now >= atomic_load_explicit(&valid_until, memory_order_acquire)) {
        atomic_store_explicit(&quota, cgroup_cpu_quota(""), memory_order_relaxed);
        /* Publishes the quota; pairs with the acquire above. */
        atomic_store_explicit(&valid_until, now + SECOND, memory_order_release);
    }
    return atomic_load_explicit(&quota, memory_order_relaxed);
}

unsigned cpus_usable(void)
{
    struct cpu_mask mask;
    unsigned count = read_mask(&mask);
    unsigned quota = recent_quota();
    if (quota && (quota < count || !count))
        return quota;
    return count ? count : 1;
}

/* An identity is the thread's CPU clock in the upper half, and its id in the lower. */
uint64_t thread_identity(void)
{
    clockid_t clock = -1;
    pthread_getcpuclockid(pthread_self(), &clock);
    return (uint64_t)(uint32_t)clock << 32 | (uint32_t)syscall(SYS_gettid);
}

int64_t thread_cpu_time(uint64_t identity)
{
    struct timespec used;
    if (clock_gettime((clockid_t)(identity >> 32), &used) != 0)
        return -1;
    return (int64_t)used.tv_sec * SECOND + used.tv_nsec;
}

unsigned thread_system_id(uint64_t identity)
{
    return (unsigned)identity;
}

enum thread_run_state thread_run_state(uint64_t identity)
{
    char text[64];
    snprintf(text, sizeof text, "/proc/self/task/%u/stat", (unsigned)identity);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return THREAD_STATE_UNKNOWN;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';

    /* "id (name) state ...", where the name may hold parentheses too. */
    const char *name_end = strrchr(text, ')');
    if (!name_end || !name_end[1])
        return THREAD_STATE_UNKNOWN;
    return name_end[2] == 'S' || name_end[2] == 'D' ? THREAD_ASLEEP : THREAD_RUNNABLE;
}

void platform_after_fork(void) {}

bool memory_peek(void *copy, const void *address, size_t size)
{
    struct iovec to = {copy, size}, from = {(void *)address, size};
    /* The process's own id stops working if its first thread exits. */
    return process_vm_readv((pid_t)syscall(SYS_gettid), &to, 1, &from, 1, 0) == (ssize_t)size;
}
