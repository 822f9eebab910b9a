#include "costs.h"

#include <stdlib.h>
#include <string.h>

#include "../complain.h"

struct costs costs;

static double setting(char *const *settings, const char *name, double least)
{
    size_t length = strlen(name);
    for (; *settings; settings++)
        if (strncmp(*settings, name, length) == 0 && (*settings)[length] == '=')
            return number_between(name, *settings + length + 1, least, 1e9);
    refuse("the profile lacks %s", name);
}

#define READ_COUNT(name, least) costs.name = (unsigned)setting(settings, #name, least)
#define READ_TIME(name, least)                                                                     \
    costs.name = (picoseconds)(setting(settings, #name, least) * NANOSECOND_PS)

void costs_read(char *const *settings)
{
    READ_COUNT(sockets, 1);
    READ_COUNT(cpus_per_cache, 1);
    READ_COUNT(seed, 0);
    /* Were one of these free, a spinning thread could stop the clock. */
    READ_TIME(access, 0.01);
    READ_TIME(relax, 0.01);
    READ_TIME(clock, 0.01);
    READ_TIME(time_slice, 1000);

    READ_TIME(atomic, 0);
    READ_TIME(comparison, 0);
    READ_TIME(near_transfer, 0);
    READ_TIME(far_transfer, 0);
    READ_TIME(remote_transfer, 0);
    READ_TIME(copy_interval, 0);
    READ_TIME(ticks, 0);
    READ_TIME(system_call, 0);
    READ_TIME(wake_call, 0);
    READ_TIME(wake_latency, 0);
    READ_TIME(timer_slack, 0);
    READ_TIME(thread_state, 0);
    READ_TIME(new_thread, 0);
    READ_TIME(mapping, 0);
    READ_TIME(page, 0);
    READ_TIME(barrier, 0);
    READ_TIME(barrier_per_cpu, 0);
    READ_TIME(interrupt, 0);
}
