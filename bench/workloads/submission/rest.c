/* What an unused pool costs: the CPU time and wake-ups of every thread but the measuring one. */
#include "support/pooling.h"
#include "support/system.h"

#include <math.h>
#include <semaphore.h>
#include <sys/resource.h>

enum { NO_TASKS, SLEEPING_TASK };
enum { WARM_UP_TASKS = 1000, MAX_THREADS = 64 };

#define SETTLE_NS (50 * BENCH_MS)
#define WATCH_NS (250 * BENCH_MS)

static sem_t alarm_bell;

static void task(void *number)
{
    if ((uintptr_t)number > WARM_UP_TASKS)
        sem_wait(&alarm_bell);
    tally_task(number);
}

static double switches_of_others(void)
{
    struct rusage all, own;
    getrusage(RUSAGE_SELF, &all);
    getrusage(RUSAGE_THREAD, &own);
    return (double)(all.ru_nvcsw - own.ru_nvcsw);
}

static void run(bench_sample *sample)
{
    uint64_t tasks = WARM_UP_TASKS + (sample->variant == SLEEPING_TASK);
    sem_init(&alarm_bell, 0, 0);
    bench_pool pool = bench_pool_open(sample, task, sample->threads + MAX_THREADS);
    bench_submit_all(pool, tasks);
    tally_wait(WARM_UP_TASKS);
    bench_sleep((int64_t)bench_scaled(sample, SETTLE_NS));

    /* This thread's clock brackets the process's, so the readings themselves count as its own. */
    double switches = switches_of_others();
    int64_t own_cpu = bench_thread_cpu_now();
    bench_start(sample);
    bench_sleep((int64_t)bench_scaled(sample, WATCH_NS));
    double wall_ns = bench_stop(sample);
    own_cpu = bench_thread_cpu_now() - own_cpu;
    sample->values[0] = 100 * fmax(0, (double)(sample->cpu_ns - own_cpu)) / wall_ns;
    sample->values[1] = (switches_of_others() - switches) * BENCH_SECOND / wall_ns;

    sem_post(&alarm_bell);
    tally_wait(tasks);
    bench_pool_close(pool);
    tally_expect(tasks, 1);
    sem_destroy(&alarm_bell);
}

/* clang-format off */
BENCH_WORKLOAD(rest,
    .name = "rest",
    .family = "submission",
    .summary = "a pool with nothing to run, from 50 ms after a burst",
    .max_runs = 3,
    .variants = {[NO_TASKS] = "empty", [SLEEPING_TASK] = "task-asleep"},
    .threads = {BENCH_ALL_CPUS},
    .metrics = {{"CPU", "% of one", .ideally_zero = true},
                {"wake-ups", "per second", .ideally_zero = true}},
    .targets = {{BENCH_LIMIT, 0}},
    .entries = {{"filch", run}, BENCH_POOL_RIVALS(run), {"mutex-managed", run}})
/* clang-format on */
