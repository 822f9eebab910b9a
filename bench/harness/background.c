#include "harness/background.h"

#include "bench.h"
#include "support/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* The kernel counts in ticks of 10 ms, so a few of them mean nothing. */
#define LEAST_SECONDS 0.1
#define LEAST_CPUS 0.1

static double machine_busy_s(void)
{
    enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, INTERRUPT, SOFT_INTERRUPT, STOLEN, COLUMNS };
    char line[256] = "";
    FILE *file = bench_need("/proc/stat", fopen("/proc/stat", "r"));
    char *next = bench_need("/proc/stat", fgets(line, sizeof line, file));
    fclose(file);
    next += sizeof "cpu";
    double ticks = 0;
    for (int column = USER; column < COLUMNS; column++) {
        double count = strtod(next, &next);
        ticks += column == IDLE || column == IO_WAIT ? 0 : count;
    }
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

static double samples_busy_s(void)
{
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

background_mark background_now(void)
{
    return (background_mark){bench_now(), machine_busy_s() - samples_busy_s()};
}

double background_since(background_mark mark)
{
    background_mark now = background_now();
    double seconds = now.others_s - mark.others_s;
    double cpus = seconds * BENCH_SECOND / (double)(now.at - mark.at);
    return seconds >= LEAST_SECONDS && cpus >= LEAST_CPUS ? cpus : 0;
}
