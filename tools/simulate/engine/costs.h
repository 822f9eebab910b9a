/* The cost profile: what the virtual machine looks like, and how long each thing takes on it.
 * ../profiles.ini says what each name means.
 */
#ifndef FILCH_SIMULATE_COSTS_H
#define FILCH_SIMULATE_COSTS_H

#include <stdint.h>

typedef int64_t picoseconds;

enum { NANOSECOND_PS = 1000 };

struct costs {
    unsigned sockets, cpus_per_cache, seed;
    picoseconds access, atomic, near_transfer, far_transfer, remote_transfer, copy_interval;
    picoseconds comparison, relax, clock, ticks;
    picoseconds system_call, wake_call, wake_latency, timer_slack, time_slice, thread_state;
    picoseconds new_thread, mapping, page;
    picoseconds barrier, barrier_per_cpu, interrupt;
};

extern struct costs costs;

/* Each setting is NAME=NUMBER, with times in nanoseconds. Exits unless they set every name. */
void costs_read(char *const *settings);

#endif
