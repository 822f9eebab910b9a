#include "report.h"

#include <inttypes.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "round.h"

static tally rounds_begun;
static pthread_mutex_t pools_lock = PTHREAD_MUTEX_INITIALIZER;
static filch_pool *pools[MOST_POOLS];

static pthread_t watchdog;
static sem_t dismissal;

void watchdog_note_round(void)
{
    tally_add(&rounds_begun, 1);
}

void report_list_pool(unsigned index, filch_pool *pool)
{
    pthread_mutex_lock(&pools_lock);
    pools[index] = pool;
    pthread_mutex_unlock(&pools_lock);
}

static void print_pool(unsigned index)
{
    filch_stats stats;
    if (!pools[index] || filch_pool_stats(pools[index], &stats) != 0)
        return;
    fprintf(stderr,
            "pool %u: parallelism %u; workers %u alive, %u busy, %u parked, %u blocked; "
            "tasks %" PRIu64 " queued, %" PRIu64 " run, %" PRIu64 " cancelled\n",
            index, filch_pool_parallelism(pools[index]), stats.workers_alive, stats.workers_busy,
            stats.workers_parked, stats.workers_blocked, stats.tasks_queued, stats.tasks_run,
            stats.tasks_cancelled);
    filch_pool_dump(pools[index], STDERR_FILENO);
}

void fail(const char *format, ...)
{
    /* Never unlocked, so that only the first failure speaks. */
    pthread_mutex_lock(&pools_lock);
    fprintf(stderr, "filch-torture: ");
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    plan_print(&this_round.plan, stderr);
    for (unsigned i = 0; i < MOST_POOLS; i++)
        print_pool(i);
    abort();
}

static bool is_dismissed_within_a_second(void)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec++;
    while (sem_timedwait(&dismissal, &until) != 0)
        if (errno == ETIMEDOUT)
            return false;
    return true;
}

static void *watch(void *arg)
{
    uintptr_t patience = (uintptr_t)arg, waited = 0;
    for (long seen = 0; !is_dismissed_within_a_second(); seen = tally_get(&rounds_begun)) {
        waited = seen == tally_get(&rounds_begun) ? waited + 1 : 0;
        if (waited >= patience)
            fail("hung for %u s", (unsigned)waited);
    }
    return nullptr;
}

void watchdog_start(unsigned seconds)
{
    CHECK(sem_init(&dismissal, 0, 0) == 0);
    watchdog = start_own_thread(watch, (void *)(uintptr_t)seconds);
}

void watchdog_stop(void)
{
    sem_post(&dismissal);
    pthread_join(watchdog, nullptr);
    sem_destroy(&dismissal);
}
