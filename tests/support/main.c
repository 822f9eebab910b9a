/* The main() of every test program: runs the tests that registered themselves. */
#include "support/test.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Only a hang gets this far. CK_TIMEOUT_MULTIPLIER scales it. */
enum { TIMEOUT_SECONDS = 60 };

static SRunner *runner;

static Suite *suite_of_file(const char *path)
{
    static Suite *suite;
    static const char *suite_path = "";

    if (!runner)
        runner = srunner_create(NULL);
    if (strcmp(path, suite_path) != 0) {
        const char *slash = strrchr(path, '/');
        suite = suite_create(slash ? slash + 1 : path);
        suite_path = path;
        srunner_add_suite(runner, suite);
    }
    return suite;
}

void test_register(const TTest *test, int rounds)
{
    TCase *test_case = tcase_create(test->name);
    tcase_set_timeout(test_case, TIMEOUT_SECONDS);
    tcase_add_loop_test(test_case, test, 0, rounds);
    suite_add_tcase(suite_of_file(test->file), test_case);
}

void test_fail(const char *file, int line, const char *claim)
{
    _ck_assert_failed(file, line, claim, "not so: %s", claim);
    abort();
}

void test_fail_comparing(const char *file, int line, const char *claim, long long left,
                         long long right)
{
    _ck_assert_failed(file, line, claim, "not so: %s (%lld against %lld)", claim, left, right);
    abort();
}

/* Any report fails its test at once, however the program was started. */
#define SANITIZER_OPTIONS(function, options)                                                       \
    __attribute__((visibility("default"))) const char *function(void);                             \
    const char *function(void)                                                                     \
    {                                                                                              \
        return options;                                                                            \
    }
SANITIZER_OPTIONS(__tsan_default_options, "halt_on_error=1:atexit_sleep_ms=0:die_after_fork=0")
SANITIZER_OPTIONS(__asan_default_options, "detect_stack_use_after_return=1")
SANITIZER_OPTIONS(__ubsan_default_options, "halt_on_error=1:print_stacktrace=1")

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

int main(void)
{
    int run = 0;
    int failed = 0;

    unsetenv("FILCH_WORKERS");
    if (runner) {
        is_between_tests = srunner_fork_status(runner) == CK_FORK;
        srunner_run_all(runner, CK_ENV);
        run = srunner_ntests_run(runner);
        failed = srunner_ntests_failed(runner);
        srunner_free(runner);
    }
    if (run == 0)
        fputs("no test was selected\n", stderr);
    return run > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
