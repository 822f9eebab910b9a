/* The cheapest clock there is, for sizing pieces of work and for traces. Its rate is known only
 * roughly, and it may jump when a thread changes CPU: no outcome may depend on it.
 */
#ifndef FILCH_PLATFORM_TICKS_H
#define FILCH_PLATFORM_TICKS_H

#include "platform/platform.h"

#include <stdint.h>

#if defined(__x86_64__) || defined(__i386__)

static inline uint64_t ticks_now(void)
{
    return __builtin_ia32_rdtsc();
}

static inline uint64_t ticks_per_microsecond(void)
{
    return 2500;
}

#elif defined(__aarch64__)

static inline uint64_t ticks_now(void)
{
    uint64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
}

static inline uint64_t ticks_per_microsecond(void)
{
    uint64_t per_second;
    __asm__("mrs %0, cntfrq_el0" : "=r"(per_second));
    return per_second / 1000000 + 1;
}

#else

static inline uint64_t ticks_now(void)
{
    return (uint64_t)clock_now();
}

static inline uint64_t ticks_per_microsecond(void)
{
    return 1000;
}

#endif

#endif
