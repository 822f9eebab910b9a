/* Windows has no fork(), so the program starts itself again for each round of each test:
 *
 *     PROGRAM ROUND [CHILD]
 *
 * runs the round with that number, counted over all tests. With CHILD, it runs only as far as that
 * call of run_in_child, counted from 1, and then runs the call's body.
 */
#include "support/isolation.h"

#include "support/process.h"
#include "support/test.h"

#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

enum { MOST_TESTS = 1024, TIMEOUT_STATUS = 124 };

static struct entry {
    const TTest *test;
    TTest stand_in;
    int first_round;
} entries[MOST_TESTS];
static int entry_count, round_count;
static int this_round, children_run, child_to_be;

static child_outcome run_program(int round, int child)
{
    char program[MAX_PATH], command[MAX_PATH + 32];
    REQUIRE(GetModuleFileNameA(nullptr, program, sizeof program));
    snprintf(command, sizeof command, "\"%s\" %d %d", program, round, child);
    int file = temporary_file();
    HANDLE output = (HANDLE)_get_osfhandle(file);
    REQUIRE(SetHandleInformation(output, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT));
    STARTUPINFOA start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdOutput = output,
                          .hStdError = output};
    PROCESS_INFORMATION process;
    REQUIRE(CreateProcessA(program, command, nullptr, nullptr, TRUE, DETACHED_PROCESS, nullptr,
                           nullptr, &start, &process));

    /* A child's time runs out before that of the test that waits for it. */
    DWORD status = TIMEOUT_STATUS,
          patience = (child ? TIMEOUT_SECONDS / 2 : TIMEOUT_SECONDS) * 1000;
    if (WaitForSingleObject(process.hProcess, patience) == WAIT_OBJECT_0)
        GetExitCodeProcess(process.hProcess, &status);
    else
        TerminateProcess(process.hProcess, status);
    CloseHandle(process.hProcess);
    CloseHandle(process.hThread);

    child_outcome outcome = {.status = (int)status};
    REQUIRE_GE(pread(file, outcome.output, sizeof outcome.output - 1, 0), 0);
    close(file);
    return outcome;
}

child_outcome run_in_child(void (*body)(void *), void *arg)
{
    if (++children_run != child_to_be)
        return run_program(this_round, children_run);
    body(arg);
    fflush(nullptr);
    _exit(0);
}

static void run_round_apart(int round)
{
    child_outcome outcome = run_program(round, 0);
    ck_assert_msg(outcome.status == 0, "%s with status %#x: %.2000s",
                  outcome.status == TIMEOUT_STATUS ? "timed out" : "ended",
                  (unsigned)outcome.status, outcome.output);
}

void isolation_add(TCase *test_case, const TTest *test, int rounds)
{
    REQUIRE(entry_count < MOST_TESTS);
    struct entry *entry = &entries[entry_count++];
    *entry = (struct entry){test, *test, round_count};
    entry->stand_in.fn = run_round_apart;
    round_count += rounds;
    tcase_add_loop_test(test_case, &entry->stand_in, entry->first_round, round_count);
}

[[noreturn]] static void run_round_here(void)
{
    const struct entry *entry = &entries[entry_count - 1];
    while (entry->first_round > this_round)
        entry--;
    int index = this_round - entry->first_round;
    TCase *test_case = tcase_create(entry->test->name);
    tcase_add_loop_test(test_case, entry->test, index, index + 1);
    Suite *suite = suite_create("");
    suite_add_tcase(suite, test_case);
    SRunner *runner = srunner_create(suite);
    srunner_run(runner, "", entry->test->name, CK_SILENT);
    if (srunner_ntests_run(runner) == 1 && !srunner_ntests_failed(runner))
        exit(EXIT_SUCCESS);
    srunner_print(runner, CK_NORMAL);
    fflush(nullptr);
    _exit(EXIT_FAILURE);
}

void isolation_run(SRunner *runner, char **arguments)
{
    if (!arguments[1]) {
        srunner_run_all(runner, CK_ENV);
        return;
    }
    this_round = atoi(arguments[1]);
    child_to_be = arguments[2] ? atoi(arguments[2]) : 0;
    REQUIRE(this_round >= 0 && this_round < round_count);
    run_round_here();
}

/* Check would jump to the main thread's stack. */
void isolation_fail(const char *file, int line, const char *message)
{
    fprintf(stderr, "%s:%d: %s\n", file, line, message);
    fflush(stderr);
    TerminateProcess(GetCurrentProcess(), EXIT_FAILURE);
    abort();
}
