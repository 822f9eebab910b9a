/* What a trial needs from the machine, which is virtual (engine/) or real (native/). */
#ifndef FILCH_SIMULATE_MACHINE_H
#define FILCH_SIMULATE_MACHINE_H

#include <stddef.h>
#include <stdint.h>

/* Runs `trial`, which must exit, on that many CPUs. A virtual machine takes its costs from
 * `settings`. */
void machine_run(unsigned cpus, char *const *settings, void *(*trial)(void *), void *arg);

/* Zeroed, aligned to a cache line, and never freed. */
void *machine_allocate(size_t size);

/* Computes for that long, without touching memory. */
void machine_work(double nanoseconds);

/* For a comparison of keys. It takes no time on a real machine, which pays for the call and its
 * branches anyway. */
void machine_note_comparison(void);

/* A sum that any thread adds to, and that costs no cache traffic. Taking it sets it to zero. */
void machine_tally(uint64_t amount);
uint64_t machine_take_tally(void);

/* The CPU time of all threads, in nanoseconds. */
int64_t machine_cpu_time(void);

/* Around the timed runs. The second prints where their time went, if the machine can tell. */
void machine_begin_explaining(void);
void machine_end_explaining(void);

#endif
