/* What a sanitizer in the program cannot see for itself: above all, ordering. */
#ifndef FILCH_PLATFORM_ANNOTATE_H
#define FILCH_PLATFORM_ANNOTATE_H

#include "base/atomics.h"

#if defined(__SANITIZE_THREAD__)
#define LIBRARY_IS_INSTRUMENTED 1
#elif defined(__has_feature)
#define LIBRARY_IS_INSTRUMENTED __has_feature(thread_sanitizer)
#else
#define LIBRARY_IS_INSTRUMENTED 0
#endif

/* NULL unless the program has the sanitizer. Only ELF lets a library leave that open. */
#ifdef __ELF__
__attribute__((weak, visibility("default"))) void __tsan_release(void *key);
__attribute__((weak, visibility("default"))) void __tsan_acquire(void *key);
__attribute__((weak, visibility("default"))) void __lsan_do_leak_check(void);
#else
static void (*const __tsan_release)(void *key) = nullptr;
static void (*const __tsan_acquire)(void *key) = nullptr;
static void (*const __lsan_do_leak_check)(void) = nullptr;
#endif

/* LeakSanitizer follows no pointer that lies in mapped pages. */
static inline bool leaks_are_checked(void)
{
    return __lsan_do_leak_check != nullptr;
}

/* For ordering that comes from outside filch, such as a grace period. */
static inline void annotate_foreign_release(const void *key)
{
    if (unlikely(__tsan_release))
        __tsan_release((void *)key);
}

static inline void annotate_foreign_acquire(const void *key)
{
    if (unlikely(__tsan_release)) /* one test, which the compiler can share */
        __tsan_acquire((void *)key);
}

/* Whether the program has the sanitizer and filch does not. */
static inline bool annotations_are_needed(void)
{
    return !LIBRARY_IS_INSTRUMENTED && __tsan_release;
}

/* For ordering that comes from filch's own atomics. An instrumented filch says nothing, so that the
 * sanitizer checks those atomics instead of taking our word. */
static inline void annotate_release(const void *key)
{
    if (!LIBRARY_IS_INSTRUMENTED)
        annotate_foreign_release(key);
}

static inline void annotate_acquire(const void *key)
{
    if (!LIBRARY_IS_INSTRUMENTED)
        annotate_foreign_acquire(key);
}

#endif
