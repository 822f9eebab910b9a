/* What a model check is written with. docs/model-checks.md explains the method.
 *
 * A check is a function that the engine runs many times, as the first of a few simulated threads.
 * Static variables start afresh each time, and every access to them, to allocated memory or to a
 * shared local is tested for a data race. The execution ends when the function returns.
 */
#ifndef FILCH_TESTS_MODEL_H
#define FILCH_TESTS_MODEL_H

#include <stddef.h>
#include <stdint.h>

struct model_check {
    const char *name, *file;
    void (*run)(void);
    unsigned bound;   /* every execution with at most this many deviations is tried, */
    unsigned samples; /* and then this many random ones with any number */
};

#define CHECK(name, bound, samples)                                                                \
    static void name(void);                                                                        \
    __attribute__((used, aligned(8),                                                               \
                   section("model_checks"))) static const struct model_check name##_check = {      \
        #name, __FILE__, name, bound, samples};                                                    \
    static void name(void)

[[noreturn]] __attribute__((format(printf, 1, 2))) void model_fail(const char *format, ...);

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : model_fail("%s:%d: %s is false", __FILE__, __LINE__, #condition))

/* Until this call there is one schedule and no stale read, which keeps setting up cheap. */
void model_explore(void);
/* Any number below `count`. The search tries each, at no cost to its bound. */
unsigned model_any(unsigned count);

/* Starting and joining order memory, as they do in POSIX. */
int model_start(void (*run)(void *), void *arg);
void model_join(int thread);

/* These wait and order no memory, so they hide no missing fence. */
void model_post(unsigned *event);
unsigned model_posts(const unsigned *event);
void model_await(unsigned *event, unsigned posts);
/* As model_await, but to the monitor the thread seems to use a whole CPU meanwhile. */
void model_compute(unsigned *event, unsigned posts);
/* Until every other thread sleeps, is frozen or has ended. */
void model_settle(void);

/* While this is on, the calling thread may stop at any step and stay stopped until model_thaw.
 * The search tries each step, at no cost to its bound. One thread is frozen per execution. */
void model_freezable(bool freezable);
void model_thaw(void);

/* As on a system without a process-wide barrier. */
void model_refuse_barrier(void);
/* From now on liburcu cannot be used, as if a sandbox had taken membarrier away. */
void model_refuse_urcu(void);
/* From now on the library cannot start one. */
void model_refuse_threads(void);
size_t model_bytes_in_use(void);

#endif
