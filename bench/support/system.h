/* Clocks, sleeps and facts about this process. Times are in nanoseconds. */
#ifndef BENCH_SYSTEM_H
#define BENCH_SYSTEM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BENCH_MIB (1024.0 * 1024.0)

int64_t bench_now(void);
int64_t bench_cpu_now(void);        /* CPU time of the whole process */
int64_t bench_thread_cpu_now(void); /* of the calling thread */

void bench_sleep(int64_t duration);
void bench_sleep_until(int64_t deadline);
void bench_spin_until(int64_t deadline);

/* Computes for this much of the calling thread's CPU time; for durations of 100 us and more. */
void bench_burn(int64_t duration);

unsigned bench_cpu_count(void);

/* Confines the calling thread to the first of the process's CPUs, or to all the others. With only
 * one CPU it does nothing.
 */
void bench_pin(bool to_first);

double bench_resident_bytes(void);
double bench_peak_resident_bytes(void);

/* Copies the value from the first line "name: value" of a file. */
bool bench_read_field(const char *path, const char *name, char *value, size_t size);

#ifdef __cplusplus
}
#endif

#endif
