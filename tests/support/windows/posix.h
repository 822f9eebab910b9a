/* The POSIX calls that tests use and mingw-w64 lacks. It is included ahead of each test's source.
 */
#ifndef TESTS_WINDOWS_POSIX_H
#define TESTS_WINDOWS_POSIX_H

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

int setenv(const char *name, const char *value, int overwrite);
int unsetenv(const char *name);
int pause(void);
ssize_t pread(int file, void *bytes, size_t size, off_t offset);

/* A descriptor of an empty file that goes when it is closed. */
int temporary_file(void);
char *mkdtemp(char *pattern);
#define pipe(ends) _pipe(ends, 65536, _O_BINARY)

/* mingw-w64's own tells only debuggers. */
int name_this_thread(const char *name);
#define pthread_setname_np(self, name) name_this_thread(name)

/* mingw-w64's own is a sleep of no length, which under Wine looks like any other sleep. */
int yield_this_thread(void);
#define sched_yield yield_this_thread

/* mingw-w64's own round down to a millisecond, and know no monotonic clock. */
int sleep_at_least(const struct timespec *span, struct timespec *left);
#define nanosleep sleep_at_least
#define clock_nanosleep(clock, flags, ...) sleep_at_least(__VA_ARGS__)

#ifdef __cplusplus
}
#endif

#endif
