/* Sleeps that end for no reason, and signals that land anywhere. Neither may cause an error. */
#include <limits.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "delays.h"
#include "support/process.h"
#include "tours.h"

enum { ROUNDS = 25 };

static struct plan plan_without_faults(uint64_t seed)
{
    struct plan plan = plan_from_seed(seed, 8);
    for (enum fault fault = 0; fault < FAULTS; fault++)
        plan.faults[fault] = (struct fault_plan){};
    plan.runs_short = false;
    plan.flood_bits = 9;
    plan.fuel = 64;
    return plan;
}

TEST_EACH(spurious_wakeups_change_nothing, half_of_them, 2)
{
    long struck = 0;
    for (int round = 0; round < POOL_SHAPES + ROUNDS; round++) {
        struct plan plan =
            round < POOL_SHAPES ? plan_tour(round) : plan_without_faults((uint64_t)round);
        /* When every sleep ends at once, threads spin; a few must last for the others' sake. */
        plan.faults[FAULT_WAKEUP] = half_of_them ? (struct fault_plan){0, LONG_MAX, 2}
                                                 : (struct fault_plan){round, 2000, 1};
        play(&plan);
        struck += faults_struck(FAULT_WAKEUP);
    }
    REQUIRE_GE(struck, ROUNDS);
}

/* Threads at rest block asynchronous signals, but not those that faults raise. A sanitizer handles
 * those at once, even in a thread that it has not set up yet, so there only busy ones are hit. */
enum { STORM_SIGNAL = UNDER_SANITIZER ? SIGUSR1 : SIGTRAP };

static tally signals_handled, storm_is_over;

static void count_signal(int number)
{
    (void)number;
    tally_add(&signals_handled, 1);
}

static void *signal_every_thread(void *unused)
{
    while (!tally_get(&storm_is_over)) {
        pid_t threads[MAX_LISTED_THREADS];
        for (int i = list_threads("", threads); i-- > 0;)
            if (threads[i] != gettid())
                syscall(SYS_tgkill, getpid(), threads[i], STORM_SIGNAL);
        sleep_ns(INT64_C(50) * MICROSECONDS);
    }
    return unused;
}

static pthread_t start_storm(bool restarts)
{
    struct sigaction action = {.sa_handler = count_signal, .sa_flags = restarts ? SA_RESTART : 0};
    REQUIRE_OK(sigaction(STORM_SIGNAL, &action, nullptr));
    return start_own_thread(signal_every_thread, nullptr);
}

static void end_storm(pthread_t storm)
{
    tally_set(&storm_is_over, true);
    pthread_join(storm, nullptr);
}

TEST_EACH(signals_change_nothing, restarts, 2)
{
    pthread_t storm = start_storm(restarts);
    for (int round = 0; round < POOL_SHAPES + ROUNDS || tally_get(&signals_handled) < 1000;
         round++) {
        struct plan plan =
            round < POOL_SHAPES ? plan_tour(round) : plan_without_faults((uint64_t)round);
        play(&plan);
    }
    end_storm(storm);
}

static void post(void *semaphore)
{
    sem_post(semaphore);
}

static void await_own_task(void *semaphore)
{
    REQUIRE_OK(filch_submit(nullptr, post, semaphore));
    while (sem_wait(semaphore) != 0)
        REQUIRE_EQ(errno, EINTR);
}

TEST_EACH(blocked_thread_that_signals_keep_waking_gets_a_stand_in, restarts, 2)
{
    pthread_t storm = start_storm(restarts);
    filch_pool *pool;
    sem_t semaphore;
    REQUIRE_OK(filch_pool_create(&pool, &(filch_config){.parallelism = 1}));
    REQUIRE_OK(sem_init(&semaphore, 0, 0));
    for (int round = 0; round < 5; round++)
        filch_run(pool, await_own_task, &semaphore);
    REQUIRE_OK(filch_pool_destroy(pool));
    end_storm(storm);
}
