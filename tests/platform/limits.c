/* The limits on memory and address space. */
#include "platform/platform.h"

#include "support/process.h"
#include "support/test.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define STEP ((size_t)64 << 10)
#define MEGABYTE ((size_t)1 << 20)
#define RESERVED (256 * MEGABYTE)

/* A sanitizer's own mappings break any limit. */
#if !UNDER_SANITIZER

/* The resource's type differs between C libraries. */
#define set_limit(resource, bytes) REQUIRE_OK(setrlimit(resource, &(struct rlimit){bytes, bytes}))

TEST(only_committed_pages_count_as_data)
{
    set_limit(RLIMIT_DATA, 64 * MEGABYTE);
    char *start = pages_reserve(RESERVED);
    REQUIRE(start && pages_commit(start, 40 * MEGABYTE));
    errno = EDOM;
    REQUIRE(!pages_commit(start + 40 * MEGABYTE, 40 * MEGABYTE));
    REQUIRE_EQ(errno, EDOM);
}

static size_t locked_bytes(void)
{
    return (size_t)atol(thread_status(getpid(), "VmLck:")) * 1024;
}

TEST(only_committed_pages_are_locked)
{
    REQUIRE_OK(mlockall(MCL_FUTURE));
    char *start = pages_reserve(4 * MEGABYTE);
    REQUIRE(start);
    REQUIRE_LE(locked_bytes(), MEGABYTE);
    REQUIRE(pages_commit(start, 2 * MEGABYTE));
    REQUIRE_GE(locked_bytes(), 2 * MEGABYTE);
}

TEST(address_space_left_follows_the_limit)
{
    REQUIRE((address_space_left() == SIZE_MAX) == (sizeof(void *) == 8));
    set_limit(RLIMIT_AS, 4 * RESERVED);
    size_t before = address_space_left();
    REQUIRE(before > 3 * RESERVED && before <= 4 * RESERVED);
#ifndef PLAIN_POSIX
    REQUIRE(pages_reserve(RESERVED));
    REQUIRE_EQ(address_space_left(), before - RESERVED);
    REQUIRE(!pages_reserve(before - RESERVED + STEP));
    REQUIRE(pages_reserve(before - RESERVED - STEP));
#endif
}

#endif
