/* Ways to hold a thread until something has happened, none of which calls filch. */
#ifndef TESTS_WAITING_H
#define TESTS_WAITING_H

#include "support/test.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define HOUR (3600 * SECOND)

int64_t now_ns(void);
void sleep_ns(int64_t duration);
/* Keeps the CPU busy. */
void compute_ns(int64_t duration);

/* A loop whose `round` counts from 0, for as long as `duration` and at least once. It is for tests
 * that aim at a race, whose rounds can each cost a time slice on a crowded machine. */
#define REPEAT_FOR(duration, round)                                                                \
    for (int64_t end_ = now_ns() + (duration); end_ != 0; end_ = 0)                                \
        for (int(round) = 0; (round) == 0 || now_ns() < end_; (round)++)

/* One step of a busy wait. Yielding at every step would keep the waiter out of any close race. */
void yield_now_and_then(void);

/* Both fail the test, naming the condition, if it never comes true. To a pool, a task in
 * WAIT_UNTIL is mostly asleep, and one in SPIN_UNTIL is computing. */
#define WAIT_UNTIL(condition) POLL_UNTIL(condition, #condition, sleep_ns(50 * MICROSECOND))
#define SPIN_UNTIL(condition) POLL_UNTIL(condition, #condition, yield_now_and_then())

#define POLL_UNTIL(condition, text, pause)                                                         \
    do {                                                                                           \
        int64_t give_up_ = now_ns() + 20 * SECOND;                                                 \
        while (!(condition)) {                                                                     \
            if (now_ns() > give_up_)                                                               \
                test_fail(__FILE__, __LINE__, "in the end, " text);                                \
            (pause);                                                                               \
        }                                                                                          \
    } while (0)

/* Blocks threads in the kernel until it is opened. */
typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t opened;
    bool is_open;
    atomic_int arrived; /* threads that have reached it so far */
} gate;

#define GATE_CLOSED {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false, 0}

/* Takes a gate, and so serves as a task. */
void gate_pass(void *closed);
void gate_open(gate *closed);

/* Keeps threads computing until `expected` of them are there at once. */
typedef struct {
    int expected;
    atomic_int arrived;
} meeting;

/* Takes a meeting, and so serves as a task. */
void meet(void *place);

/* Tracks the most threads that were ever between crowd_enter() and crowd_leave(). */
typedef struct {
    atomic_int inside;
    atomic_int peak;
} crowd;

void crowd_enter(crowd *place);
void crowd_leave(crowd *place);

/* Makes a mutex that returns an error, rather than hang, if its holder locks it again. */
void checked_mutex_init(pthread_mutex_t *mutex);

pthread_t spawn_thread(void *(*body)(void *), void *arg);
void *join_thread(pthread_t thread);

#endif
