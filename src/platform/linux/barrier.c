/* The process-wide barrier. */
#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "platform/posix/posix.h"
#include "platform/shootdown.h"

/* A barrier takes microseconds on Linux itself, and over ten milliseconds under gVisor. */
enum { SLOW_BARRIER = MILLISECOND, TRIALS = 5 };

enum speed { SPEED_UNKNOWN, SPEED_QUICK, SPEED_SLOW };

static bool membarrier(int command)
{
    KEEP_ERRNO;
    return syscall(SYS_membarrier, command, 0, 0) >= 0;
}

/* Preemption can make a quick barrier look slow, but never the reverse: one quick trial decides. */
static enum speed measure_speed(void)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        int64_t start = clock_now();
        membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
        if (clock_now() - start < SLOW_BARRIER)
            return SPEED_QUICK;
    }
    return SPEED_SLOW;
}

/* The first verdict stands for the life of the process. */
static bool is_quick(void)
{
    static _Atomic(enum speed) verdict;
    enum speed unknown = SPEED_UNKNOWN;
    if (atomic_load_explicit(&verdict, memory_order_relaxed) == SPEED_UNKNOWN)
        atomic_compare_exchange_strong_explicit(&verdict, &unknown, measure_speed(),
                                                memory_order_relaxed, memory_order_relaxed);
    return atomic_load_explicit(&verdict, memory_order_relaxed) == SPEED_QUICK;
}

bool barrier_prepare(void)
{
    return membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) && is_quick();
}

static bool forbid_access(void *page, size_t size)
{
    KEEP_ERRNO;
    return mprotect(page, size, PROT_NONE) == 0;
}

bool barrier_all_threads(void)
{
    return membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) || barrier_by_shootdown(forbid_access);
}

bool barrier_was_revoked(void)
{
    return !barrier_prepare() || !membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
}
