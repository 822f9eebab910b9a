#include "harness/progress.h"

#include <stdio.h>
#include <unistd.h>

static const char *current_workload;
static size_t case_number, case_count;

void progress_case(const char *workload, size_t number, size_t count)
{
    if (workload != current_workload && !isatty(STDERR_FILENO))
        fprintf(stderr, "[%zu/%zu] %s\n", number, count, workload);
    current_workload = workload;
    case_number = number;
    case_count = count;
}

void progress_sample(const char *contestant, unsigned run, unsigned runs)
{
    if (current_workload && isatty(STDERR_FILENO))
        fprintf(stderr, "\033[K[%zu/%zu] %s, run %u of %u: %s\r", case_number, case_count,
                current_workload, run, runs, contestant);
}

void progress_clear(void)
{
    if (current_workload && isatty(STDERR_FILENO))
        fputs("\033[K", stderr);
}
