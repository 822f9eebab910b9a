/* What each option of a pool or a task adds to a plain submit. */
#include "bench.h"
#include "support/tally.h"

#include <filch.h>

enum { PLAIN, FIFO, QUEUE_LIMIT, PRIORITY, COPIED_ARGUMENT, DONE, SERIAL_GROUP };
enum { USUAL_TASKS = 500000, LIMIT = 1024 };

static void tally_copy(void *copy)
{
    tally_task(tally_number(*(uint64_t *)copy));
}

static void expect_success(void *unused, int status)
{
    (void)unused;
    bench_check("a task's status", status);
}

static void run(bench_sample *sample)
{
    unsigned variant = sample->variant;
    filch_config config = {
        .parallelism = sample->threads,
        .fifo = variant == FIFO,
        .queue_limit = variant == QUEUE_LIMIT ? LIMIT : 0,
    };
    filch_task_options options = {
        .priority = variant == PRIORITY ? FILCH_PRIORITY_HIGH : FILCH_PRIORITY_NORMAL,
        .arg_size = variant == COPIED_ARGUMENT ? sizeof(uint64_t) : 0,
        .done = variant == DONE ? expect_success : nullptr,
    };
    filch_pool *pool;
    BENCH_CHECK(filch_pool_create(&pool, &config));
    if (variant == SERIAL_GROUP)
        BENCH_CHECK(
            filch_group_create_with(pool, &options.group, &(filch_group_options){.limit = 1}));

    uint64_t tasks = bench_scaled(sample, USUAL_TASKS);
    filch_fn task = options.arg_size ? tally_copy : tally_task;
    bench_start(sample);
    for (uint64_t number = 1; number <= tasks; number++) {
        void *arg = options.arg_size ? &number : tally_number(number);
        BENCH_CHECK(filch_submit_with(pool, task, arg, &options));
    }
    BENCH_CHECK(filch_pool_wait(pool, FILCH_FOREVER));
    sample->values[0] = bench_stop(sample) / (double)tasks;

    tally_expect(tasks, 1);
    filch_group_destroy(options.group);
    BENCH_CHECK(filch_pool_destroy(pool));
}

/* clang-format off */
BENCH_WORKLOAD(options,
    .name = "submit-options",
    .family = "tasks",
    .summary = "tiny tasks from outside through filch_submit_with, with one option each",
    .variants = {[PLAIN] = "plain", [FIFO] = "fifo", [QUEUE_LIMIT] = "queue-limit",
                 [PRIORITY] = "priority", [COPIED_ARGUMENT] = "copied-argument", [DONE] = "done",
                 [SERIAL_GROUP] = "serial-group"},
    .threads = {BENCH_ALL_CPUS},
    .metrics = {{"time", "ns/task"}},
    .entries = {{"filch", run}})
/* clang-format on */
