#include "support/system.h"

#include "bench.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_CPUS = 8192 };

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * BENCH_SECOND + time.tv_nsec;
}

int64_t bench_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t bench_cpu_now(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

int64_t bench_thread_cpu_now(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void bench_sleep(int64_t duration)
{
    bench_sleep_until(bench_now() + duration);
}

void bench_sleep_until(int64_t deadline)
{
    struct timespec time = {deadline / BENCH_SECOND, deadline % BENCH_SECOND};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) == EINTR)
        continue;
}

void bench_spin_until(int64_t deadline)
{
    while (bench_now() < deadline)
        continue;
}

void bench_burn(int64_t duration)
{
    int64_t end = bench_thread_cpu_now() + duration;
    /* The CPU clock is a system call, so most of the time is spent on the cheap clock. */
    for (int64_t left = duration; left > 0; left = end - bench_thread_cpu_now())
        bench_spin_until(bench_now() + left);
}

unsigned bench_cpu_count(void)
{
    cpu_set_t mask[MAX_CPUS / CPU_SETSIZE];
    bench_check("sched_getaffinity", sched_getaffinity(0, sizeof mask, mask) == 0 ? 0 : errno);
    return (unsigned)CPU_COUNT_S(sizeof mask, mask);
}

bool bench_read_field(const char *path, const char *name, char *value, size_t size)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    bool found = false;
    char line[512];
    while (!found && fgets(line, sizeof line, file)) {
        const char *text = strchr(line, ':');
        found = text && strncmp(line, name, strlen(name)) == 0;
        if (found) {
            text += 1 + strspn(text + 1, " \t");
            snprintf(value, size, "%.*s", (int)strcspn(text, "\n"), text);
        }
    }
    fclose(file);
    return found;
}

static double status_bytes(const char *name)
{
    char kib[64] = "";
    bench_check(name, bench_read_field("/proc/self/status", name, kib, sizeof kib) ? 0 : ENOENT);
    return strtod(kib, NULL) * 1024;
}

double bench_resident_bytes(void)
{
    return status_bytes("VmRSS");
}

double bench_peak_resident_bytes(void)
{
    return status_bytes("VmHWM");
}
