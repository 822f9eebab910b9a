/* How each test comes to run in a process of its own. */
#ifndef TESTS_ISOLATION_H
#define TESTS_ISOLATION_H

#include <check.h>

/* Only a hang gets this far. CK_TIMEOUT_MULTIPLIER scales it, except on Windows. */
enum { TIMEOUT_SECONDS = 60 };

/* Adds the test's rounds to its case. */
void isolation_add(TCase *test_case, const TTest *test, int rounds);
/* Runs the tests that the environment selects. */
void isolation_run(SRunner *runner, char **arguments);
/* Fails the present test, from any thread. */
[[noreturn]] void isolation_fail(const char *file, int line, const char *message);

#endif
