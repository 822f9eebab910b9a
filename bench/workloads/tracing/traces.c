/* What a trace costs: per task, per fork, and to write and summarise. */
#include "contestants/native.h"
#include "support/fib.h"
#include "support/system.h"
#include "support/tally.h"

#include <filch.h>

#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { INSIDE, OUTSIDE, NAMED };
enum { USUAL_TASKS = 300000, USUAL_EVENTS = 1000000, BYTES_PER_TASK = 64, FIB_N = 32 };

static filch_pool *pool;
static uint64_t tasks;

static void start_trace(const char *path)
{
    size_t room = tasks * BYTES_PER_TASK + ((size_t)64 << 20);
    BENCH_CHECK(filch_trace_start(path, &(filch_trace_options){.buffer_size = room}));
}

static void spread(void *number)
{
    uint64_t first_child = 2 * (uintptr_t)number;
    for (uint64_t child = first_child; child <= first_child + 1 && child <= tasks; child++)
        BENCH_CHECK(filch_submit(pool, spread, tally_number(child)));
    tally_task(number);
}

static double time_tasks(bench_sample *sample)
{
    filch_task_options named = {.name = "a tiny task"};
    bench_start(sample);
    if (sample->variant == INSIDE)
        BENCH_CHECK(filch_submit(pool, spread, tally_number(1)));
    for (uint64_t number = 1; sample->variant == OUTSIDE && number <= tasks; number++)
        BENCH_CHECK(filch_submit(pool, tally_task, tally_number(number)));
    for (uint64_t number = 1; sample->variant == NAMED && number <= tasks; number++)
        BENCH_CHECK(filch_submit_with(pool, tally_task, tally_number(number), &named));
    BENCH_CHECK(filch_pool_wait(pool, FILCH_FOREVER));
    return bench_stop(sample) / (double)tasks;
}

static void added_cost(bench_sample *sample)
{
    tasks = bench_scaled(sample, USUAL_TASKS);
    BENCH_CHECK(filch_pool_create(&pool, &(filch_config){.parallelism = sample->threads}));
    time_tasks(sample);
    double untraced = time_tasks(sample);
    start_trace("/dev/null");
    double added = time_tasks(sample) - untraced;
    sample->values[0] = added > 1 ? added : 1; /* noise must not make a ratio negative */
    BENCH_CHECK(filch_pool_destroy(pool));
    BENCH_CHECK(filch_trace_stop());
    tally_expect(tasks, 3);
}

static void three_clocks(bench_sample *sample)
{
    struct timespec now;
    while (bench_repeat(sample))
        for (int i = 0; i < 3; i++)
            BENCH_CHECK(clock_gettime(CLOCK_MONOTONIC, &now));
    sample->values[0] = bench_ns_per(sample, 1);
}

FILCH_TASK(long, traced_fib, (int, n))
{
    if (n < 2)
        return n;
    FILCH_FORK(traced_fib, n - 1);
    long b = FILCH_CALL(traced_fib, n - 2);
    return FILCH_JOIN(traced_fib) + b;
}

static void fib(void *arg)
{
    sized_job *job = arg;
    job->answer = (uint64_t)FILCH_RUN(nullptr, traced_fib, (int)job->size);
}

static void forks_untraced(bench_sample *sample)
{
    bench_time_fib(sample, FIB_N);
}

static void forks_traced(bench_sample *sample)
{
    start_trace("/dev/null");
    forks_untraced(sample);
    BENCH_CHECK(filch_trace_stop());
}

/* A file in memory, which child processes inherit. */
static int memory_file(char path[static 32])
{
    int file = memfd_create("bench", 0);
    bench_check("memfd_create", file < 0 ? errno : 0);
    snprintf(path, 32, "/proc/self/fd/%d", file);
    return file;
}

/* Returns how many tasks the summary gives queue delays for. */
static uint64_t summarise(char *trace)
{
    char unused[32], summary[1 << 16] = "";
    char *command[] = {BENCH_TRACE_TOOL, trace, "--svg", "/dev/null", nullptr};
    int out = memory_file(unused), status;
    pid_t child;
    posix_spawn_file_actions_t actions;
    BENCH_CHECK(posix_spawn_file_actions_init(&actions));
    BENCH_CHECK(posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO));
    bench_check(command[0], posix_spawn(&child, command[0], &actions, nullptr, command, environ));
    bench_check("waitpid", waitpid(child, &status, 0) < 0 ? errno : 0);
    bench_expect("filch-trace's status", (uint64_t)status, 0);
    posix_spawn_file_actions_destroy(&actions);

    bench_check("pread", pread(out, summary, sizeof summary - 1, 0) < 0 ? errno : 0);
    const char *at = bench_need("queue delays", strstr(summary, "max\n"));
    uint64_t count = 0;
    for (; *at && *at != 't'; at++)
        count = *at >= '0' && *at <= '9' ? 10 * count + (uint64_t)(*at - '0') : count;
    return count;
}

static void write_and_summarise(bench_sample *sample)
{
    char path[32];
    memory_file(path);
    tasks = bench_scaled(sample, USUAL_EVENTS);
    BENCH_CHECK(filch_pool_create(&pool, &(filch_config){.parallelism = sample->threads}));
    start_trace(path);
    time_tasks(sample);
    int64_t began = bench_now();
    BENCH_CHECK(filch_trace_stop());
    sample->values[1] = (double)(bench_now() - began) / BENCH_SECOND;
    BENCH_CHECK(filch_pool_destroy(pool));

    bench_start(sample);
    bench_expect("tasks in the summary", summarise(path), tasks);
    sample->values[0] = bench_stop(sample) / BENCH_SECOND;
}

/* clang-format off */
BENCH_WORKLOAD(trace_tasks,
    .name = "trace-tasks",
    .family = "tracing",
    .summary = "what tracing adds to a tiny task, beside three calls of clock_gettime",
    .variants = {[INSIDE] = "inside", [OUTSIDE] = "outside", [NAMED] = "named"},
    .metrics = {{"added", "ns/task"}},
    .targets = {{BENCH_RATIO, 1, "three-clocks"}},
    .entries = {{"filch", added_cost}, {"three-clocks", three_clocks, .reference = true}})

BENCH_WORKLOAD(trace_forks,
    .name = "trace-forks",
    .family = "tracing",
    .summary = "fib(32) with a fork at every call, with a trace on and off",
    .metrics = {{"time", "ns/fork"}},
    .entries = {{"filch", forks_untraced, fib}, {"filch-traced", forks_traced, fib}})

BENCH_WORKLOAD(trace_summary,
    .name = "trace-summary",
    .family = "tracing",
    .summary = "filch-trace's summary and picture of a million tasks, and writing that trace",
    .max_runs = 1,
    .threads = {BENCH_ALL_CPUS},
    .metrics = {{"summary", "s"}, {"writing", "s"}},
    .targets = {{BENCH_LIMIT, 10, .metric = "summary"}},
    .entries = {{"filch", write_and_summarise}})
/* clang-format on */
