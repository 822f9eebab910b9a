#include "memory.h"

#include <sys/mman.h>

#include "../complain.h"

#define MEMORY_START (UINT64_C(4) << 30)

enum { LARGEST_REAL_PAGE = 64 << 10 };

static uintptr_t unused = MEMORY_START;

static void *map(void *place, size_t size)
{
    void *start =
        mmap(place, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED || (place && start != place))
        fail("the simulator cannot reserve %zu GiB of address space", size >> 30);
    /* It is touched sparsely. */
    madvise(start, size, MADV_NOHUGEPAGE);
    return start;
}

void *memory_for_engine(size_t size)
{
    return map(nullptr, size);
}

void memory_init(void)
{
    map((void *)MEMORY_START, MEMORY_END - MEMORY_START);
}

void *memory_take(size_t size, size_t alignment)
{
    uintptr_t start = unused + -unused % alignment;
    if (size > MEMORY_END - start)
        fail("the simulated program has run out of address space");
    unused = start + size;
    return (void *)start;
}

static void add_guard(void)
{
    mprotect(memory_take(LARGEST_REAL_PAGE, LARGEST_REAL_PAGE), LARGEST_REAL_PAGE, PROT_NONE);
}

void *memory_guarded(size_t size)
{
    add_guard();
    memory_take(-size % LARGEST_REAL_PAGE, 1);
    void *start = memory_take(size, 1);
    add_guard();
    return start;
}
