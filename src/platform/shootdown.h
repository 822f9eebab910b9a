/* A process-wide barrier for when the system's own is missing. On x86 the kernel takes a page away
 * by interrupting each CPU that runs the process, and an interrupt is a fence. Other processors
 * need no interrupt for it.
 */
#ifndef FILCH_PLATFORM_SHOOTDOWN_H
#define FILCH_PLATFORM_SHOOTDOWN_H

#include "platform/platform.h"

#if defined(__x86_64__) || defined(__i386__)
enum { SHOOTDOWN_IS_BARRIER = true };
#else
enum { SHOOTDOWN_IS_BARRIER = false };
#endif

static inline bool barrier_by_shootdown(bool (*forbid_access)(void *page, size_t size))
{
    enum { PAGE = 4096 };
    char *page = SHOOTDOWN_IS_BARRIER ? pages_allocate(PAGE) : nullptr;
    if (!page)
        return false;
    *(volatile char *)page = 1; /* there is nothing to take away until it has been touched */
    bool done = forbid_access(page, PAGE);
    pages_release(page, PAGE);
    return done;
}

#endif
