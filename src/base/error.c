#include "base/error.h"

#include <filch/base.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT_OF(token) #token
#define VERSION_TEXT(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

const char *filch_version(void)
{
    return VERSION_TEXT(FILCH_VERSION_MAJOR, FILCH_VERSION_MINOR, FILCH_VERSION_PATCH);
}

/* A task can pass on any error, so each text begins with the usual meaning. */
const char *filch_strerror(int error)
{
    enum { LARGEST_ERRNO = 4095 };
    switch (error) {
    case 0:
        return "success";
    case -EINVAL:
        return "invalid argument (if from filch: perhaps an option, or FILCH_WORKERS)";
    case -ENOMEM:
        return "out of memory";
    case -EAGAIN:
        return "try again (if from filch: the queue is full, or the system refused a thread)";
    case -ETIMEDOUT:
        return "the wait timed out";
    case -FILCH_EEXPIRED:
        return "a task or its group ran out of time";
    case -ECANCELED:
        return "cancelled (if from filch: perhaps discarded, or a promise abandoned)";
    case -ESHUTDOWN:
        return "shut down (if from filch: the pool is, or it belongs to the parent process)";
    case -EDEADLK:
        return "deadlock avoided (if from filch: the call would wait for the task that made it)";
    case -EBUSY:
        return "busy (if from filch: the work is running, or the object is in use)";
    case -EALREADY:
        return "already under way or done (if from filch: the future, timer or trace has ended)";
    case -ELOOP:
        return "too many links (if from a graph: it has a cycle; see filch_graph_check)";
    case -E2BIG:
        return "too big (if from a graph: it can hold no more nodes or edges)";
    default:
        return error < 0 && error >= -LARGEST_ERRNO ? strerror(-error)
                                                    : "an error code of the program's own";
    }
}

void fatal(const char *format, ...)
{
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "filch: %s\n", message);
    abort();
}
