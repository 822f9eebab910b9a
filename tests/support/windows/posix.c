#include "posix.h"

#include "fnmatch.h"
#include "sys/mman.h"

#include <io.h>
#include <stdlib.h>
#include <windows.h>

typedef HRESULT WINAPI thread_describer(HANDLE, const wchar_t *);
NTSYSAPI LONG NTAPI NtDelayExecution(BOOLEAN alertable, const LARGE_INTEGER *time);

int setenv(const char *name, const char *value, int overwrite)
{
    return !overwrite && getenv(name) ? 0 : _putenv_s(name, value);
}

int unsetenv(const char *name)
{
    return _putenv_s(name, "");
}

int pause(void)
{
    Sleep(INFINITE);
    return -1;
}

/* Unlike the real one, it moves the file's position. */
ssize_t pread(int file, void *bytes, size_t size, off_t offset)
{
    return lseek(file, offset, SEEK_SET) < 0 ? -1 : read(file, bytes, (unsigned)size);
}

int temporary_file(void)
{
    char folder[MAX_PATH], path[MAX_PATH];
    if (!GetTempPathA(sizeof folder, folder) || !GetTempFileNameA(folder, "tst", 0, path))
        return -1;
    return open(path, O_RDWR | O_BINARY | O_TEMPORARY | O_NOINHERIT);
}

void *map_fresh_memory(size_t size)
{
    return VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

int munmap(void *start, size_t size)
{
    (void)size;
    return VirtualFree(start, 0, MEM_RELEASE) ? 0 : -1;
}

char *mkdtemp(char *pattern)
{
    return _mktemp(pattern) && mkdir(pattern) == 0 ? pattern : nullptr;
}

int fnmatch(const char *pattern, const char *text, int flags)
{
    for (; *pattern != '*'; pattern++, text++)
        if (!*text || (*pattern != *text && *pattern != '?'))
            return *pattern != *text;
    while (fnmatch(pattern + 1, text, flags) != 0)
        if (!*text++)
            return 1;
    return 0;
}

int name_this_thread(const char *name)
{
    thread_describer *describe = (thread_describer *)(void (*)(void))GetProcAddress(
        GetModuleHandleA("kernelbase.dll"), "SetThreadDescription");
    wchar_t wide[64];
    return !MultiByteToWideChar(CP_UTF8, 0, name, -1, wide, 64) ||
           FAILED(describe(GetCurrentThread(), wide));
}

int yield_this_thread(void)
{
    SwitchToThread();
    return 0;
}

int sleep_at_least(const struct timespec *span, struct timespec *left)
{
    (void)left;
    /* A negative time is relative, in units of 100 ns. */
    NtDelayExecution(
        FALSE, &(LARGE_INTEGER){.QuadPart = -(span->tv_sec * 10000000 + span->tv_nsec / 100 + 1)});
    return 0;
}
