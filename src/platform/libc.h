/* What C libraries spell in different ways. */
#ifndef FILCH_PLATFORM_LIBC_H
#define FILCH_PLATFORM_LIBC_H

#include <stdlib.h>
#include <unistd.h>

#ifdef _WIN32
#include <malloc.h>
#endif

/* NULL on failure. Only aligned_release can free the block. */
static inline void *aligned_allocate(size_t size, size_t alignment)
{
#ifdef _WIN32
    return _aligned_malloc(size, alignment);
#else
    void *block;
    return posix_memalign(&block, alignment, size) == 0 ? block : nullptr;
#endif
}

static inline void aligned_release(void *block)
{
#ifdef _WIN32
    _aligned_free(block);
#else
    free(block);
#endif
}

/* An environment variable; NULL in a program that has more privilege than whoever started it. */
static inline const char *trusted_variable(const char *name)
{
#if defined(__linux__)
    return secure_getenv(name);
#elif defined(_WIN32)
    return getenv(name);
#else
    return issetugid() ? nullptr : getenv(name);
#endif
}

#endif
