/* How small a task is worth a pool? Efficiency is the serial time of the same tasks over the time
 * of all the pool's threads, so 100% is a perfect speed-up.
 */
#include "contestants/native.h"
#include "support/forking.h"
#include "support/pooling.h"
#include "support/system.h"
#include "support/work.h"

#include <filch.h>

#include <math.h>

enum { MOST_TASKS_PER_THREAD = 100000, FEWEST_TASKS_PER_THREAD = 40, SERIAL_TRIALS = 5 };

#define WORK_PER_THREAD_NS (40 * BENCH_MS)
#define SERIAL_TRIAL_NS (2 * BENCH_MS)

static uint64_t steps, tasks, repeats;

__attribute__((noinline)) static void task(void *number)
{
    bench_work(steps);
    tally_task(number);
}

/* Sizes the tasks, and returns what one really takes on its own. */
static double prepare(const bench_sample *sample)
{
    steps = bench_steps_in(sample->task_ns);
    double fitting = (double)WORK_PER_THREAD_NS / (double)sample->task_ns;
    double per_thread = fmax(FEWEST_TASKS_PER_THREAD, fmin(MOST_TASKS_PER_THREAD, fitting));
    tasks = bench_scaled(sample, (size_t)per_thread) * sample->threads;

    size_t count = bench_scaled(sample, (size_t)(SERIAL_TRIAL_NS / sample->task_ns));
    double fastest = INFINITY;
    for (int trial = 0; trial < SERIAL_TRIALS; trial++) {
        int64_t start = bench_now();
        for (size_t i = 0; i < count; i++)
            task(nullptr);
        fastest = fmin(fastest, (double)(bench_now() - start) / (double)count);
    }
    tally_forget_own();
    return fastest;
}

static void run_submitted(bench_sample *sample)
{
    double serial_ns = prepare(sample);
    bench_pool pool = bench_pool_open(sample, task, 0);
    double ideal_ns = serial_ns * (double)tasks / sample->threads;
    int64_t earliest_end = bench_now() + (int64_t)ideal_ns;
    bench_start(sample);
    bench_submit_all(pool, tasks);
    bench_sleep_until(earliest_end); /* polling all along would take CPU from the pool */
    tally_wait(tasks);
    sample->values[0] = 100 * ideal_ns / bench_stop(sample);
    bench_pool_close(pool);
    tally_expect(tasks, 1);
}

FILCH_TASK(void, halve, (uintptr_t, first), (uintptr_t, last))
{
    if (first == last) {
        task(tally_number(first));
        return;
    }
    uintptr_t middle = first + (last - first) / 2;
    FILCH_FORK(halve, middle + 1, last);
    FILCH_CALL(halve, first, middle);
    FILCH_JOIN(halve);
}

static void typed(void *halving)
{
    const halving_job *job = halving;
    FILCH_RUN(nullptr, halve, job->first, job->last);
}

static void leaf(size_t index)
{
    task(tally_number(index + 1));
}

static void split_all(void *unused)
{
    (void)unused;
    bench_split(tasks, leaf);
}

static void check(void *unused)
{
    (void)unused;
    tally_expect(tasks, ++repeats);
}

static void run_forked(bench_sample *sample)
{
    double serial_ns = prepare(sample);
    halving_job job = {1, tasks, task};
    double task_ns = bench_time_forks(sample, (bench_fork_job){&job, check, (double)tasks});
    sample->values[0] = 100 * serial_ns / (task_ns * sample->threads);
}

/* clang-format off */
#define SIZES {10, 30, 100, 300, 1000, 3000, 10000, 30000, 100000, 300000, 1000000}

BENCH_WORKLOAD(submitted,
    .name = "sweep-submit",
    .family = "sweep",
    .summary = "equal tasks, submitted one by one from outside",
    .break_even = 90,
    .threads = {BENCH_ALL_CPUS},
    .task_ns = SIZES,
    .metrics = {{"efficiency", "%", .higher_is_better = true}},
    .targets = {{BENCH_RATIO, 4, .metric = "break-even"}},
    .entries = {{"filch", run_submitted}, BENCH_POOL_RIVALS(run_submitted)})

BENCH_WORKLOAD(forked,
    .name = "sweep-fork",
    .family = "sweep",
    .summary = "equal tasks, reached by halving with one join per task",
    .break_even = 90,
    .threads = {BENCH_ALL_CPUS},
    .task_ns = SIZES,
    .metrics = {{"efficiency", "%", .higher_is_better = true}},
    .targets = {{BENCH_RATIO, 4, .subject = "filch", .metric = "break-even"}},
    .entries = {
        {"filch", run_forked, typed},
        {"filch-join", run_forked, split_all},
        BENCH_FORK_RIVALS(run_forked, split_all, bench_rayon_halve),
    })
/* clang-format on */
