/* Check forks for each test. */
#include "support/isolation.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_between_tests;

/* filch does without liburcu in a forked child, and a test should meet what a program meets. So
 * Check's own forks skip the fork handlers. */
__attribute__((visibility("default"))) pid_t fork(void)
{
    if (is_between_tests) {
        pid_t child = _Fork();
        is_between_tests = child != 0;
        return child;
    }
    pid_t (*real_fork)(void);
    *(void **)&real_fork = dlsym(RTLD_NEXT, "fork");
    return real_fork();
}

void isolation_add(TCase *test_case, const TTest *test, int rounds)
{
    tcase_add_loop_test(test_case, test, 0, rounds);
}

void isolation_run(SRunner *runner, char **arguments)
{
    (void)arguments;
    is_between_tests = srunner_fork_status(runner) == CK_FORK;
    srunner_run_all(runner, CK_ENV);
}

void isolation_fail(const char *file, int line, const char *message)
{
    _ck_assert_failed(file, line, message, "%s", message);
    abort();
}
