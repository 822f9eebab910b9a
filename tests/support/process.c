/* The rest of process.h is in unix/ and windows/. */
#include "support/process.h"

#include "support/waiting.h"

int thread_count(void)
{
    return list_threads("", nullptr);
}

void await_silence(const char *prefix)
{
    WAIT_UNTIL(stays_silent(prefix));
}

void require_child_succeeds(void (*body)(void *), void *arg)
{
    child_outcome outcome = run_in_child(body, arg);
    ck_assert_msg(outcome.status == 0 && outcome.output[0] == '\0',
                  "the child ended with status %#x and said: %.2000s", (unsigned)outcome.status,
                  outcome.output);
}
