/* What another thread is doing. */
#include "platform/platform.h"

#include "support/waiting.h"

static _Atomic(uint64_t) watched;
static atomic_int stage;
static gate closed = GATE_CLOSED;

static void *compute_then_lock_then_sleep(void *unused)
{
    watched = thread_identity();
    while (stage == 0)
        continue;
    gate_pass(&closed);
    stage = 2;
    while (stage == 2)
        sleep_ns(20 * MILLISECOND);
    return unused;
}

TEST(computing_is_told_from_sleeping)
{
    pthread_t thread = spawn_thread(compute_then_lock_then_sleep, nullptr);
    WAIT_UNTIL(watched);
    int64_t used = thread_cpu_time(watched);
    WAIT_UNTIL(thread_cpu_time(watched) > used + 20 * MILLISECOND);
#ifndef PLAIN_POSIX
    WAIT_UNTIL(thread_run_state(watched) == THREAD_RUNNABLE);
    stage = 1;
    WAIT_UNTIL(closed.arrived && thread_run_state(watched) == THREAD_ASLEEP &&
               thread_sleeps_on_lock(watched));
#endif
    atomic_compare_exchange_strong(&stage, &(int){0}, 1);
    gate_open(&closed);
    WAIT_UNTIL(stage == 2);
#if defined(__linux__) && !defined(PLAIN_POSIX)
    WAIT_UNTIL(!thread_sleeps_on_lock(watched));
#endif
    stage = 3;
    join_thread(thread);
    WAIT_UNTIL(thread_cpu_time(watched) < 0);
}
