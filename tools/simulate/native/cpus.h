#ifndef FILCH_SIMULATE_CPUS_H
#define FILCH_SIMULATE_CPUS_H

#include <sched.h>

#include "../complain.h"

/* Confines the calling thread to `count` of the CPUs that the program started with, from the
 * `first` of those on. The first call must come before any thread is started. */
static inline void confine_to_cpus(unsigned first, unsigned count)
{
    static cpu_set_t allowed;
    if (!CPU_COUNT(&allowed))
        MUST(sched_getaffinity(0, sizeof allowed, &allowed));
    cpu_set_t chosen;
    CPU_ZERO(&chosen);
    for (unsigned cpu = 0, index = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && index++ - first < count)
            CPU_SET(cpu, &chosen);
    MUST(sched_setaffinity(0, sizeof chosen, &chosen));
}

#endif
