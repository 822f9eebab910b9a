#ifndef TESTS_REPORT_DUMPS_H
#define TESTS_REPORT_DUMPS_H

#include "support/support.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The text lasts until the next call. */
static inline const char *dump_of(filch_pool *pool)
{
    static char text[1 << 16];
    int file = memfd_create("dump", 0);
    REQUIRE_OK(filch_pool_dump(pool, file));
    ssize_t size = pread(file, text, sizeof text - 1, 0);
    REQUIRE_GE(size, 1);
    text[size] = '\0';
    close(file);
    return text;
}

#define SUBMIT_NAMED(pool, fn, arg, ...)                                                           \
    REQUIRE_OK(filch_submit_with(pool, fn, arg, &(filch_task_options){.name = __VA_ARGS__}))

#endif
