#include "support/process.h"

#include "support/waiting.h"

#include <stdio.h>
#include <string.h>
#include <windows.h>

#include <psapi.h>
#include <tlhelp32.h>

static bool is_named(DWORD id, const char *prefix)
{
    typedef HRESULT WINAPI reader(HANDLE, wchar_t **);
    reader *read_name = (reader *)(void (*)(void))GetProcAddress(GetModuleHandleA("kernelbase.dll"),
                                                                 "GetThreadDescription");
    HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, id);
    wchar_t *wide;
    char name[64] = "";
    if (!thread)
        return false;
    if (SUCCEEDED(read_name(thread, &wide))) {
        WideCharToMultiByte(CP_UTF8, 0, wide, -1, name, sizeof name - 1, nullptr, nullptr);
        LocalFree(wide);
    }
    CloseHandle(thread);
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

int list_threads(const char *prefix, pid_t ids[MAX_LISTED_THREADS])
{
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    REQUIRE(snapshot != INVALID_HANDLE_VALUE);
    THREADENTRY32 entry = {.dwSize = sizeof entry};
    int count = 0;
    for (BOOL more = Thread32First(snapshot, &entry); more; more = Thread32Next(snapshot, &entry)) {
        if (entry.th32OwnerProcessID != GetCurrentProcessId() ||
            !is_named(entry.th32ThreadID, prefix))
            continue;
        if (ids) {
            REQUIRE(count < MAX_LISTED_THREADS);
            ids[count] = (pid_t)entry.th32ThreadID;
        }
        count++;
    }
    CloseHandle(snapshot);
    return count;
}

/* 0 if there are no such threads yet. */
static uint64_t threads_plus_cpu_time(const char *prefix)
{
    pid_t ids[MAX_LISTED_THREADS];
    uint64_t total = 0;
    for (int i = list_threads(prefix, ids); i-- > 0; total++) {
        HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, (DWORD)ids[i]);
        FILETIME created, ended, kernel, user;
        if (GetThreadTimes(thread, &created, &ended, &kernel, &user))
            total += (uint64_t)kernel.dwLowDateTime + user.dwLowDateTime;
        CloseHandle(thread);
    }
    return total;
}

bool stays_silent(const char *prefix)
{
    uint64_t before = threads_plus_cpu_time(prefix);
    sleep_ns(200 * MILLISECOND);
    return before && threads_plus_cpu_time(prefix) == before;
}

static KAFFINITY own_mask(void)
{
    GROUP_AFFINITY affinity;
    REQUIRE(GetThreadGroupAffinity(GetCurrentThread(), &affinity));
    return affinity.Mask;
}

int usable_cpus(void)
{
    return __builtin_popcountll(own_mask());
}

void confine_to_cpus(int count)
{
    KAFFINITY mask = own_mask();
    for (int cpu = 63; __builtin_popcountll(mask) > count; cpu--)
        mask &= ~((KAFFINITY)1 << cpu);
    REQUIRE(SetThreadAffinityMask(GetCurrentThread(), mask));
}

long resident_bytes(void)
{
    PROCESS_MEMORY_COUNTERS counters;
    REQUIRE(K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters));
    return (long)counters.WorkingSetSize;
}
