#include <sys/mman.h>
#include <sys/resource.h>

#include "platform/posix/posix.h"

#ifndef MAP_POPULATE
#define MAP_POPULATE 0
#endif

/* Whether a reservation has been found locked, as all new mappings are after mlockall. */
static _Atomic(bool) host_locks_memory;

static void *map(size_t size, int access, int flags)
{
    void *start = mmap(nullptr, size, access, MAP_PRIVATE | MAP_ANON | flags, -1, 0);
    return start == MAP_FAILED ? nullptr : start;
}

void *pages_allocate(size_t size)
{
    KEEP_ERRNO;
    /* One call for all the pages is several times cheaper than a fault for each. */
    return map(size, PROT_READ | PROT_WRITE, MAP_POPULATE);
}

/* Even inaccessible pages use up RLIMIT_MEMLOCK, so only the committed ones stay locked. */
void *pages_reserve(size_t size)
{
    KEEP_ERRNO;
    void *start = map(size, PROT_NONE, 0);
    if (start) {
        bool locked = madvise(start, size, MADV_DONTNEED) != 0 && errno == EINVAL;
        atomic_store_explicit(&host_locks_memory, locked, memory_order_relaxed);
        if (locked)
            munlock(start, size);
    }
    return start;
}

bool pages_commit(void *start, size_t size)
{
    KEEP_ERRNO;
    if (mprotect(start, size, PROT_READ | PROT_WRITE) != 0)
        return false;
    if (atomic_load_explicit(&host_locks_memory, memory_order_relaxed))
        mlock(start, size);
    return true;
}

void pages_discard(void *start, size_t size)
{
    KEEP_ERRNO;
    madvise(start, size, MADV_DONTNEED);
}

void pages_release(void *start, size_t size)
{
    KEEP_ERRNO;
    munmap(start, size);
}

size_t address_space_left(void)
{
    KEEP_ERRNO;
    /* A 32-bit kernel keeps a quarter of the addresses for itself. */
    uint64_t cap = sizeof(void *) == 4 ? UINT64_C(3) << 30 : UINT64_MAX;
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
        (uint64_t)limit.rlim_cur < cap)
        cap = (uint64_t)limit.rlim_cur;
    if (cap == UINT64_MAX)
        return SIZE_MAX;
    uint64_t used = address_space_used();
    return used < cap ? (size_t)(cap - used) : 0;
}
