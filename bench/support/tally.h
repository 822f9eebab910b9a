/* Counts finished tasks without a shared cache line, which would cost more than a good pool does.
 *
 * Tasks are numbered from 1. Each thread adds to its own count and sum of numbers; a waiter reads
 * them all now and then. The sum shows a task that ran twice in place of one that was lost.
 */
#ifndef BENCH_TALLY_H
#define BENCH_TALLY_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A whole tiny task, or the last step of a larger one: `number` is an integer in a pointer. */
void tally_task(void *number);

/* How many tasks have finished since the process began; their writes are then visible. */
uint64_t tally_finished(void);

/* Sleeps until that is `count`. */
void tally_wait(uint64_t count);

/* The same without sleeping, for waits of microseconds. */
void tally_spin(uint64_t count);

/* Checks that exactly the tasks 1 to `count` have run, each of them `times` times. */
void tally_expect(uint64_t count, uint64_t times);

/* Forgets the tasks that the calling thread has run. */
void tally_forget_own(void);

/* How many threads have run a task. */
unsigned tally_threads(void);

static inline void *tally_number(uint64_t number)
{
    return (void *)(uintptr_t)number;
}

#ifdef __cplusplus
}
#endif

#endif
