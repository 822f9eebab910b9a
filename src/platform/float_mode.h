/* A thread's floating-point mode as one word: rounding, the handling of denormals and the trap
 * masks, but not the sticky flags. 0 is the mode in which a C program starts.
 */
#ifndef FILCH_PLATFORM_FLOAT_MODE_H
#define FILCH_PLATFORM_FLOAT_MODE_H

#include <stdint.h>

#if defined(__x86_64__) || defined(__i386__)

/* The lower half is SSE's register and the upper half the x87's, as differences from the default.
 */
enum {
    FLOAT_FLAGS = 0x3F, /* also where the x87's control word masks them */
    SSE_DEFAULT = 0x1F80,
    SSE_MODE_BITS = 0xFFC0,
    X87_DEFAULT = 0x037F,
    X87_MODE_BITS = 0x0F3F
};

static inline uint32_t float_mode(void)
{
    uint32_t sse;
    uint16_t x87;
    __asm__ volatile("stmxcsr %0\n\tfnstcw %1" : "=m"(sse), "=m"(x87));
    return ((sse ^ SSE_DEFAULT) & SSE_MODE_BITS) | (((uint32_t)x87 ^ X87_DEFAULT) & X87_MODE_BITS)
                                                       << 16;
}

static inline void float_mode_set(uint32_t mode)
{
    uint32_t sse;
    uint16_t x87_status, x87 = (uint16_t)(mode >> 16 ^ X87_DEFAULT);
    __asm__ volatile("stmxcsr %0\n\tfnstsw %1" : "=m"(sse), "=m"(x87_status));
    /* The x87 traps on an old flag as soon as it is unmasked. SSE does not, and fetestexcept reads
     * both, so the flags move there. */
    if (x87_status & ~x87 & FLOAT_FLAGS) {
        sse |= x87_status;
        __asm__ volatile("fnclex");
    }
    sse = (sse & FLOAT_FLAGS) | ((mode ^ SSE_DEFAULT) & SSE_MODE_BITS);
    __asm__ volatile("ldmxcsr %0\n\tfldcw %1" : : "m"(sse), "m"(x87) : "memory");
}

#elif defined(__aarch64__)

static inline uint32_t float_mode(void)
{
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return (uint32_t)control;
}

static inline void float_mode_set(uint32_t mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)mode) : "memory");
}

#else /* Standard C knows only of rounding. */

#include <fenv.h>

static inline uint32_t float_mode(void)
{
    return (uint32_t)(fegetround() ^ FE_TONEAREST);
}

static inline void float_mode_set(uint32_t mode)
{
    fesetround((int)mode ^ FE_TONEAREST);
}

#endif

#endif
