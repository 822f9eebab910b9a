#include "base/error.h"

#include <filch/base.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define TEXT_OF(token) #token
#define VERSION_TEXT(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

const char *filch_version(void)
{
    return VERSION_TEXT(FILCH_VERSION_MAJOR, FILCH_VERSION_MINOR, FILCH_VERSION_PATCH);
}

const char *filch_strerror(int error)
{
    switch (error) {
    case 0:
        return "success";
    case -EINVAL:
        return "invalid argument, option or FILCH_WORKERS value";
    case -ENOMEM:
        return "out of memory";
    case -EAGAIN:
        return "the queue is full, or the system refused a new thread";
    case -ETIMEDOUT:
        return "the wait timed out";
    case -ECANCELED:
        return "the task was cancelled or discarded, or its promise abandoned";
    case -ESHUTDOWN:
        return "the pool is shut down, or belongs to the parent process";
    case -EDEADLK:
        return "the call would wait for the task that made it";
    case -EBUSY:
        return "the work is running, a scratch state is leased, or a trace is being written";
    case -EALREADY:
        return "the future, timer or trace has already ended";
    case -ELOOP:
        return "the graph has a cycle (see filch_graph_check), or the path's links have one";
    case -E2BIG:
        return "the graph has as many nodes or edges as it can hold";
    case -ENOENT:
    case -ENOTDIR:
    case -EISDIR:
    case -ENAMETOOLONG:
        return "no file can be made at that path";
    case -EMFILE:
    case -ENFILE:
        return "too many files are open";
    case -EACCES:
    case -EPERM:
    case -EROFS:
        return "the file may not be written";
    case -ENOSPC:
    case -EDQUOT:
    case -EFBIG:
        return "there is no room for the output";
    case -EBADF:
    case -EPIPE:
    case -ENXIO:
    case -EIO:
        return "the output could not be written";
    default:
        return "not an error of filch";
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
