#include "libraries.h"

#include "workloads/algorithms/algorithms.h"

#include <stdlib.h>
#include <string.h>

static void (*library_call)(size_t index);

size_t library_size(const bench_sample *sample, const char *variant)
{
    return bench_scaled(sample, strtoul(strpbrk(variant, "123456789"), nullptr, 10));
}

size_t library_calls(const char *variant)
{
    return strstr(variant, "nested") ? NESTED_CALLS : 1;
}

static void call_each(void *unused, size_t lo, size_t hi)
{
    (void)unused;
    for (size_t i = lo; i < hi; i++)
        library_call(i);
}

double library_time(bench_sample *sample, size_t calls, void (*call)(size_t index))
{
    library_call = call;
    loop_job outer = {.count = calls, .body = call_each};
    return team_time(sample, calls > 1 ? loop_filch : loop_serial, &outer) / (double)calls /
           BENCH_US;
}
