/* A thread's floating-point *mode* as one word: rounding, the handling of denormals and the trap
 * masks, but not the sticky flags. 0 is the mode in which a C program starts.
 *
 * A *state* is a mode in the form that is quickest to load, with some of the flags. On x86, reading
 * either costs about as much as a tiny task, and loading a state far less.
 */
#ifndef FILCH_PLATFORM_FLOAT_MODE_H
#define FILCH_PLATFORM_FLOAT_MODE_H

#include <stdint.h>

#if defined(__x86_64__) || defined(__i386__)

/* The lower half of a mode is SSE's register and the upper half the x87's, as differences from the
 * default. */
enum {
    FLOAT_FLAGS = 0x3F, /* also where the x87's control word masks them */
    FLOAT_INEXACT = 0x20,
    SSE_DEFAULT = 0x1F80,
    SSE_MODE_BITS = 0xFFC0,
    X87_DEFAULT = 0x037F,
    X87_MODE_BITS = 0x0F3F
};

struct float_state {
    uint32_t sse;
    uint16_t x87;
};

static inline void float_state_save(struct float_state *state)
{
    __asm__ volatile("stmxcsr %0\n\tfnstcw %1" : "=m"(state->sse), "=m"(state->x87));
}

static inline uint32_t float_state_mode(const struct float_state *state)
{
    return ((state->sse ^ SSE_DEFAULT) & SSE_MODE_BITS) |
           (((uint32_t)state->x87 ^ X87_DEFAULT) & X87_MODE_BITS) << 16;
}

/* Nearly all arithmetic raises the inexact flag, which is slow on some processors if it is down. */
static inline struct float_state float_state_of(uint32_t mode)
{
    return (struct float_state){((mode ^ SSE_DEFAULT) & SSE_MODE_BITS) | FLOAT_INEXACT,
                                (uint16_t)(mode >> 16 ^ X87_DEFAULT)};
}

/* The x87 traps on an old flag as soon as it is unmasked. SSE does not, and fetestexcept reads
 * both, so the flags move there. */
__attribute__((cold)) static inline void x87_load(const struct float_state *state)
{
    uint16_t status;
    __asm__ volatile("fnstsw %0" : "=m"(status));
    if (status & ~state->x87 & FLOAT_FLAGS) {
        uint32_t sse = state->sse | (status & FLOAT_FLAGS);
        __asm__ volatile("fnclex\n\tldmxcsr %0" : : "m"(sse));
    }
    __asm__ volatile("fldcw %0" : : "m"(state->x87) : "memory");
}

static inline void float_state_load(const struct float_state *state)
{
    uint16_t x87;
    __asm__ volatile("ldmxcsr %1\n\tfnstcw %0" : "=m"(x87) : "m"(state->sse) : "memory");
    if (__builtin_expect(x87 != state->x87, 0))
        x87_load(state);
}

#else

struct float_state {
    uint32_t mode;
};

#if defined(__aarch64__)

static inline void float_state_save(struct float_state *state)
{
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    state->mode = (uint32_t)control;
}

static inline void float_mode_set(uint32_t mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)mode) : "memory");
}

#else /* Standard C knows only of rounding. */

#include <fenv.h>

static inline void float_state_save(struct float_state *state)
{
    state->mode = (uint32_t)(fegetround() ^ FE_TONEAREST);
}

static inline void float_mode_set(uint32_t mode)
{
    fesetround((int)mode ^ FE_TONEAREST);
}

#endif

static inline uint32_t float_state_mode(const struct float_state *state)
{
    return state->mode;
}

static inline struct float_state float_state_of(uint32_t mode)
{
    return (struct float_state){mode};
}

static inline void float_state_load(const struct float_state *state)
{
    struct float_state present;
    float_state_save(&present);
    if (present.mode != state->mode)
        float_mode_set(state->mode);
}

#endif

static inline uint32_t float_mode(void)
{
    struct float_state state;
    float_state_save(&state);
    return float_state_mode(&state);
}

/* For a thread whose flags are saved, or matter to nobody. */
static inline void float_mode_reset(uint32_t mode)
{
    struct float_state state = float_state_of(mode);
    float_state_load(&state);
}

#endif
