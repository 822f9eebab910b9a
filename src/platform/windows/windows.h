/* What the files for Windows ask of one another. They need Windows 10, version 1803. */
#ifndef FILCH_PLATFORM_WINDOWS_WINDOWS_H
#define FILCH_PLATFORM_WINDOWS_WINDOWS_H

#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0A00
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "platform/platform.h"
#include "platform/undisturbed.h"

/* NULL if the thread has ended. Close it with CloseHandle. */
HANDLE thread_open(uint64_t identity, DWORD access);

/* Gives a new thread the caller's CPU mask, if that is narrower than the process's. */
void threads_pass_mask(HANDLE thread);

/* A function that not every version of Windows or Wine has; NULL if this one does not. */
static inline void (*system_function(const wchar_t *library, const char *name))(void)
{
    return (void (*)(void))GetProcAddress(GetModuleHandleW(library), name);
}

#endif
