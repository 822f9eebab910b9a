#include "observe/environment.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "platform/libc.h"

enum { MOST_MIB = 1 << 20 };

static bool names_process;

bool environment_traces_each_process(void)
{
    return names_process;
}

void environment_complain(const char *file, int error)
{
    fprintf(stderr, "filch: cannot write %s: %s\n", file,
            error == -EBUSY ? "another process is tracing to it; put %p in FILCH_TRACE"
                            : strerror(-error));
}

/* 0 for the default. */
static size_t read_buffer_size(void)
{
    static const char blanks[] = " \t\r\n";
    const char *text = trusted_variable("FILCH_TRACE_MIB");
    if (!text || !text[strspn(text, blanks)])
        return 0;
    char *rest;
    long mib = strtol(text, &rest, 10);
    if (mib >= 1 && mib <= MOST_MIB && !rest[strspn(rest, blanks)])
        return (size_t)mib << 20;
    fprintf(stderr, "filch: FILCH_TRACE_MIB is not a number from 1 to %d; using the default\n",
            MOST_MIB);
    return 0;
}

void environment_start_trace(int (*start)(const char *path, size_t buffer_size))
{
    const char *pattern = trusted_variable("FILCH_TRACE");
    if (!pattern || !*pattern)
        return;
    const char *mark = strstr(pattern, "%p");
    names_process = mark != nullptr;
    char path[PATH_MAX];
    int length = mark ? snprintf(path, sizeof path, "%.*s%ld%s", (int)(mark - pattern), pattern,
                                 (long)getpid(), mark + 2)
                      : snprintf(path, sizeof path, "%s", pattern);
    int error = (size_t)length < sizeof path ? start(path, read_buffer_size()) : -ENAMETOOLONG;
    if (error)
        environment_complain(path, error);
}
