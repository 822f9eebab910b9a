/* Reserving address space, and committing parts of it. */
#include "platform/platform.h"

#include "support/test.h"

#include <string.h>

#define STEP ((size_t)64 << 10)
#define RESERVED ((size_t)256 << 20)

static bool is_readable(const char *address)
{
    char copy;
    return memory_peek(&copy, address, 1);
}

TEST(only_committed_pages_are_accessible)
{
    char *start = pages_reserve(RESERVED);
    REQUIRE(start && !is_readable(start));
    REQUIRE(pages_commit(start, 2 * STEP));
    memset(start, 1, 2 * STEP);
    REQUIRE(!is_readable(start + 2 * STEP));

    pages_discard(start + STEP, STEP);
    REQUIRE(start[STEP - 1] == 1 && is_readable(start + STEP));
    pages_release(start, RESERVED);
}
