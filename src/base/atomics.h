/* The atomics seam: every protocol gets its atomics and fences here, so that a model checker can
 * supply its own. Protocol files use `_Atomic(T)` and the `_explicit` calls.
 *
 * Data is published by release and acquire operations, which ThreadSanitizer understands. Fences
 * only order a store before a later load, where two threads must not miss each other.
 */
#ifndef FILCH_BASE_ATOMICS_H
#define FILCH_BASE_ATOMICS_H

#include <assert.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = 64 };

#define FORCE_INLINE __attribute__((always_inline)) static inline
/* For variables that several files share: it spares each use an indirection. */
#define INTERNAL __attribute__((visibility("hidden")))
#define container_of(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer) - offsetof(type, member)))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
/* An assertion that a release build optimises by. */
#ifdef NDEBUG
#define assume(condition) ((condition) ? (void)0 : __builtin_unreachable())
#else
#define assume(condition) assert(condition)
#endif

static inline void fence_compiler(void)
{
    atomic_signal_fence(memory_order_seq_cst);
}

static inline void fence_full(void)
{
#if defined(__x86_64__)
    /* clang would emit mfence, which is several times slower. */
    __asm__ volatile("lock orl $0, -4(%%rsp)" ::: "memory", "cc");
#else
    atomic_thread_fence(memory_order_seq_cst);
#endif
}

/* A full fence straight after a read-modify-write, which on x86 already is one. */
static inline void fence_after_rmw(void)
{
#if defined(__x86_64__)
    fence_compiler();
#else
    fence_full();
#endif
}

/* Hints, which never fault, for a cache line that another core may hold. */
static inline void prefetch_to_read(const void *base, size_t offset)
{
    __builtin_prefetch((const void *)((uintptr_t)base + offset), 0);
}

static inline void prefetch_to_write(const void *base, size_t offset)
{
#if defined(__x86_64__)
    /* Compilers emit it only with -march, though every x86-64 processor accepts it. */
    __asm__("prefetchw (%0)" : : "r"((uintptr_t)base + offset));
#else
    __builtin_prefetch((const void *)((uintptr_t)base + offset), 1);
#endif
}

static inline void cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb" ::: "memory");
#endif
}

#endif
