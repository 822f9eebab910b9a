/* How the parts of the engine call each other. */
#ifndef FILCH_TESTS_MODEL_ENGINE_H
#define FILCH_TESTS_MODEL_ENGINE_H

#include "model.h"
#include "relacy.h"
#include "site.h"

/* search.c: every decision in an execution. Option 0 is the usual one; the others deviate. */

enum decision { DECIDE_STALE_READ, DECIDE_SPURIOUS_FAILURE, DECIDE_FREEZE };

struct candidates {
    int threads[MAX_THREADS];
    unsigned awake; /* these come first; the rest would have to time out */
    unsigned count;
};

void search_exhaustively(unsigned bound);
void search_randomly(uint64_t seed, uint64_t samples);
void search_begin_execution(void);
/* False if that was the last. */
bool search_end_execution(void);
bool search_decide(enum decision decision);
/* `site` is NULL if the running thread is giving way. */
int search_pick_thread(const struct candidates *candidates, const struct model_site *site);

/* threads.c */

extern int running;

struct totals {
    uint64_t executions, frozen;
};

/* Runs the check until the search is over. */
struct totals threads_run(const struct model_check *given);
/* Comes before each operation: other threads may run here. */
void threads_step(struct model_site *site);
/* False if the deadline came before threads_wake. */
bool threads_block(const volatile void *key, int64_t deadline);
void threads_wake(const volatile void *key);
bool threads_is_blocked(int thread);
int64_t threads_cpu_time(int thread);
int64_t threads_read_clock(void);

/* memory.c: finds data races and uses after free. Only release and acquire operations order plain
 * accesses; Relacy would let any two fences do so. */

struct clock {
    uint32_t of[MAX_THREADS];
};

enum access { ACCESS_READ = 0, ACCESS_WRITE = 1, ACCESS_ATOMIC = 2 };

void memory_acquire_from(const struct clock *clock);
void memory_release_to(struct clock *clock);
/* The thread's stack, below `top`. */
void memory_watch_stack(int thread, const void *top);
bool memory_is_watched(const volatile void *place);
void memory_access(const volatile void *place, size_t size, unsigned access, const void *code);
/* Where the number of the atomic variable at `place` is kept. A plain write clears it. */
uint16_t *memory_variable(const volatile void *place);
/* Puts back every byte that the execution changed. */
void memory_reset(void);

/* atomics.c */

/* An operation that acquires and releases, for the stand-ins. It is not a step. */
void atomics_synchronize(volatile void *place);
uint32_t atomics_read_newest(const volatile void *place);
void atomics_reset(void);

/* system.c */

extern bool system_has_barrier;
void system_enter_thread(void);
void system_exit_thread(void);
void system_reset(void);

/* trace.c: what model_fail prints. */

void trace_begin(const char *check);
void trace_add(const struct model_site *site, const volatile void *place, uint64_t value,
               const char *remark);
const char *site_path(const struct model_site *site);

#endif
