/* What the kernel says about this process, and running code in a child of it. */
#ifndef TESTS_PROCESS_H
#define TESTS_PROCESS_H

#include <sys/types.h>

enum { MAX_LISTED_THREADS = 512 };

/* Lists the threads whose names start with `prefix`, and returns how many there are.
 * `ids` may be NULL. A thread stays listed for a moment after it has been joined. */
int list_threads(const char *prefix, pid_t ids[MAX_LISTED_THREADS]);

int thread_count(void);

#ifndef _WIN32

/* The text after `field` (such as "SigBlk:") in the thread's status file, valid until the caller's
 * next call; empty if the thread has gone. */
const char *thread_status(pid_t thread, const char *field);

bool thread_is_asleep(pid_t thread);

/* How often the threads whose names start with `prefix` have left a CPU. */
long context_switches(const char *prefix);

#endif

/* Whether those threads all sleep through the next fifth of a second. Windows can tell only that
 * they are charged no CPU time. */
bool stays_silent(const char *prefix);
/* Returns once they have. */
void await_silence(const char *prefix);

/* The CPUs that the calling thread may use, and narrowing them to the first few. */
int usable_cpus(void);
void confine_to_cpus(int count);

long resident_bytes(void);

typedef struct {
    int status; /* as from waitpid, or an exit code on Windows */
    char output[4096];
} child_outcome;

/* Runs `body(arg)` in a forked child, and collects its standard output and error. The child's
 * status is 0 if `body` returns. On Windows the child gets here by running the test again. */
child_outcome run_in_child(void (*body)(void *), void *arg);

/* The same, failing the test unless the child ends with status 0 and prints nothing. */
void require_child_succeeds(void (*body)(void *), void *arg);

#endif
