/* Memory, and the process-wide barrier. */
#include "platform/windows/windows.h"

#include "platform/shootdown.h"

void *pages_allocate(size_t size)
{
    return VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void *pages_reserve(size_t size)
{
    return VirtualAlloc(nullptr, size, MEM_RESERVE, PAGE_NOACCESS);
}

bool pages_commit(void *start, size_t size)
{
    return !size || VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE);
}

void pages_discard(void *start, size_t size)
{
    if (size)
        VirtualAlloc(start, size, MEM_RESET, PAGE_READWRITE);
}

void pages_release(void *start, size_t size)
{
    (void)size;
    VirtualFree(start, 0, MEM_RELEASE);
}

size_t address_space_left(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    if (sizeof(void *) == 8 || !GlobalMemoryStatusEx(&status))
        return SIZE_MAX;
    return (size_t)status.ullAvailVirtual;
}

bool memory_peek(void *copy, const void *address, size_t size)
{
    /* Wine would read a reserved page too. */
    MEMORY_BASIC_INFORMATION region;
    return VirtualQuery(address, &region, sizeof region) && region.State == MEM_COMMIT &&
           ReadProcessMemory(GetCurrentProcess(), address, copy, size, nullptr);
}

/* Wine's FlushProcessWriteBuffers may do nothing at all. */
static bool is_wine;

__attribute__((constructor(101))) static void recognise_wine(void)
{
    is_wine = system_function(L"ntdll.dll", "wine_get_version") != nullptr;
}

bool barrier_prepare(void)
{
    return !is_wine || SHOOTDOWN_IS_BARRIER;
}

static bool forbid_access(void *page, size_t size)
{
    return VirtualProtect(page, size, PAGE_NOACCESS, &(DWORD){0});
}

bool barrier_all_threads(void)
{
    if (is_wine)
        return barrier_by_shootdown(forbid_access);
    FlushProcessWriteBuffers();
    return true;
}

bool barrier_was_revoked(void)
{
    return false;
}
