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
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, nullptr) == EINTR)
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

typedef struct {
    cpu_set_t bits[MAX_CPUS / CPU_SETSIZE];
} cpu_mask;

static cpu_mask usable;

/* Before main, and so before any thread is pinned. */
__attribute__((constructor)) static void find_usable_cpus(void)
{
    if (sched_getaffinity(0, sizeof usable, usable.bits) != 0)
        bench_fail("sched_getaffinity", errno);
}

unsigned bench_cpu_count(void)
{
    return (unsigned)CPU_COUNT_S(sizeof usable, usable.bits);
}

void bench_pin(bool to_first)
{
    if (bench_cpu_count() == 1)
        return;
    size_t first = 0;
    while (!CPU_ISSET_S(first, sizeof usable, usable.bits))
        first++;
    cpu_mask chosen = usable;
    if (to_first) {
        CPU_ZERO_S(sizeof chosen, chosen.bits);
        CPU_SET_S(first, sizeof chosen, chosen.bits);
    } else {
        CPU_CLR_S(first, sizeof chosen, chosen.bits);
    }
    if (sched_setaffinity(0, sizeof chosen, chosen.bits) != 0)
        bench_fail("sched_setaffinity", errno);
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
    return strtod(kib, nullptr) * 1024;
}

double bench_resident_bytes(void)
{
    return status_bytes("VmRSS");
}

double bench_peak_resident_bytes(void)
{
    return status_bytes("VmHWM");
}
