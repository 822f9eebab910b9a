/* The main() of every test program: runs the tests that registered themselves. */
#include "support/isolation.h"
#include "support/test.h"

#include <filch/base.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static SRunner *runner;

static Suite *suite_of_file(const char *path)
{
    static Suite *suite;
    static const char *suite_path = "";

    if (!runner)
        runner = srunner_create(nullptr);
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
    isolation_add(test_case, test, rounds);
    suite_add_tcase(suite_of_file(test->file), test_case);
}

void test_fail(const char *file, int line, const char *claim)
{
    char message[1024];
    snprintf(message, sizeof message, "not so: %s", claim);
    isolation_fail(file, line, message);
}

void test_fail_comparing(const char *file, int line, const char *claim, long long left,
                         long long right)
{
    char message[1024];
    snprintf(message, sizeof message, "%s (%lld against %lld)", claim, left, right);
    test_fail(file, line, message);
}

/* Any report fails its test at once, however the program was started. */
#define SANITIZER_OPTIONS(function, options)                                                       \
    FILCH_API const char *function(void);                                                          \
    const char *function(void)                                                                     \
    {                                                                                              \
        return options;                                                                            \
    }
SANITIZER_OPTIONS(__tsan_default_options, "halt_on_error=1:atexit_sleep_ms=0:die_after_fork=0")
SANITIZER_OPTIONS(__asan_default_options, "detect_stack_use_after_return=1")
SANITIZER_OPTIONS(__ubsan_default_options, "halt_on_error=1:print_stacktrace=1")

int main(int argc, char **argv)
{
    (void)argc;
    int run = 0;
    int failed = 0;

    unsetenv("FILCH_WORKERS");
    if (runner) {
        isolation_run(runner, argv);
        run = srunner_ntests_run(runner);
        failed = srunner_ntests_failed(runner);
        srunner_free(runner);
    }
    if (run == 0)
        fputs("no test was selected\n", stderr);
    return run > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
