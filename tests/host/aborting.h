/* Recognising the library's own abort. */
#ifndef TESTS_HOST_ABORTING_H
#define TESTS_HOST_ABORTING_H

#include "support/support.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

static inline void require_aborted(const child_outcome *child, const char *cause)
{
    ck_assert_msg(WIFSIGNALED(child->status) && WTERMSIG(child->status) == SIGABRT &&
                      strstr(child->output, "filch: ") && strstr(child->output, cause),
                  "the child ended with status %#x and said: %.2000s", (unsigned)child->status,
                  child->output);
}

#endif
