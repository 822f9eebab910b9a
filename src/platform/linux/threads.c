/* Sleeping, and looking at the process's threads and memory. */
#include <limits.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "platform/kernel_files.h"
#include "platform/posix/posix.h"

bool futex_wait(_Atomic(uint32_t) *word, uint32_t expected, int64_t deadline)
{
    KEEP_ERRNO;
    /* This is the call's own timespec, whatever the width of the C library's time_t. */
    long until[2] = {(long)time_min(deadline / SECOND, LONG_MAX), (long)(deadline % SECOND)};
    long result =
        syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
                deadline == FILCH_FOREVER ? nullptr : until, nullptr, FUTEX_BITSET_MATCH_ANY);
    return result == 0 || errno != ETIMEDOUT;
}

void futex_wake(_Atomic(uint32_t) *word)
{
    KEEP_ERRNO;
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

void thread_set_punctual(bool punctual)
{
    KEEP_ERRNO;
    /* A slack of 0 restores what the thread was born with. */
    prctl(PR_SET_TIMERSLACK, punctual ? 1UL : 0UL, 0UL, 0UL, 0UL);
}

void thread_set_name(const char *name)
{
    KEEP_ERRNO;
    prctl(PR_SET_NAME, name, 0UL, 0UL, 0UL);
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
    KEEP_ERRNO;
    struct timespec used;
    if (clock_gettime((clockid_t)(identity >> 32), &used) != 0)
        return -1;
    return (int64_t)used.tv_sec * SECOND + used.tv_nsec;
}

unsigned thread_system_id(uint64_t identity)
{
    return (unsigned)identity;
}

/* The letter by which /proc gives a thread's state; 0 if it cannot be read. */
static char state_letter(const char *stat_path)
{
    char text[64];
    kernel_file_read(stat_path, text, sizeof text);
    /* "id (name) state ...", where the name may hold parentheses too. */
    const char *name_end = strrchr(text, ')');
    if (!name_end || !name_end[1])
        return 0;
    return name_end[2];
}

enum thread_run_state thread_run_state(uint64_t identity)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%u/stat", thread_system_id(identity));
    char state = state_letter(path);
    if (!state)
        return THREAD_STATE_UNKNOWN;
    return state == 'S' || state == 'D' ? THREAD_ASLEEP : THREAD_RUNNABLE;
}

bool thread_sleeps_on_lock(uint64_t identity)
{
    KEEP_ERRNO;
    char path[64], text[16];
    snprintf(path, sizeof path, "/proc/self/task/%u/syscall", thread_system_id(identity));
    /* The call's number and its arguments; or "running", or -1 for a sleep outside any call. */
    if (!kernel_file_read(path, text, sizeof text) || text[0] == 'r')
        return true;
    long call = strtol(text, nullptr, 10);
#ifdef SYS_futex_time64
    if (call == SYS_futex_time64)
        return true;
#endif
    /* A timed sleep that a signal interrupted goes on under this number, whichever call began it.
     */
    return call == SYS_futex || call == SYS_restart_syscall;
}

/* A process on the way down a family tree. The depth is bounded, since the walk uses the stack. */
struct relative {
    int process;
    int generation;
};
enum { MOST_GENERATIONS = 32 };

static bool children_compute(int thread, void *relative);

static bool thread_or_children_compute(int thread, void *relative)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/stat", ((struct relative *)relative)->process,
             thread);
    return state_letter(path) == 'R' || children_compute(thread, relative);
}

static bool child_computes(char *id, void *parent)
{
    struct relative child = {atoi(id), ((struct relative *)parent)->generation + 1};
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", child.process);
    return child.generation <= MOST_GENERATIONS &&
           kernel_directory_any(path, thread_or_children_compute, &child);
}

static bool children_compute(int thread, void *relative)
{
    char path[64], ids[128];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", ((struct relative *)relative)->process,
             thread);
    return kernel_file_any(path, ' ', ids, sizeof ids, child_computes, relative);
}

/* It reaps none, and is several times cheaper than a look into /proc. */
static bool may_have_children(void)
{
    KEEP_ERRNO;
    siginfo_t unused;
    return syscall(SYS_waitid, P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT | __WALL, nullptr) ==
               0 ||
           errno != ECHILD;
}

bool thread_children_compute(uint64_t identity)
{
    return may_have_children() &&
           children_compute((int)thread_system_id(identity), &(struct relative){getpid(), 0});
}

uint64_t address_space_used(void)
{
    char pages[32];
    kernel_file_read("/proc/self/statm", pages, sizeof pages);
    return strtoull(pages, nullptr, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
}

bool memory_peek(void *copy, const void *address, size_t size)
{
    KEEP_ERRNO;
    struct iovec to = {copy, size}, from = {(void *)address, size};
    /* The process's own id stops working if its first thread exits. */
    return process_vm_readv((pid_t)syscall(SYS_gettid), &to, 1, &from, 1, 0) == (ssize_t)size;
}
