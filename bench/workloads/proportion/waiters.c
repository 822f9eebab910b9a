/* Waiting should cost nothing until what is awaited has happened. */
#include "proportion.h"

#include "support/system.h"
#include "support/tally.h"
#include "support/threads.h"

#include <pthread.h>
#include <stdlib.h>

enum { USUAL_TASKS = 6400, QUEUE_LIMIT = 4 };

#define TASK_NS (20 * BENCH_US)
/* Each look reads a line per thread, so it must be rare. */
#define POLL_NS BENCH_MS
#define PROMISE_GAP_NS (5 * BENCH_US)

static filch_pool *pool;
static int64_t waiter_cpu_ns;

static void *await_all(void *all)
{
    int64_t before = bench_thread_cpu_now();
    BENCH_CHECK(filch_future_get(all, nullptr, FILCH_FOREVER));
    waiter_cpu_ns = bench_thread_cpu_now() - before;
    return nullptr;
}

static void run_all_of(bench_sample *sample)
{
    size_t count = proportion_size(sample, 2000, 20000);
    filch_promise **promises = bench_alloc(count, sizeof *promises);
    filch_future **inputs = bench_alloc(count, sizeof *inputs), *all, *waiter;
    pool = proportion_pool(sample, (filch_config){});
    for (size_t i = 0; i < count; i++)
        BENCH_CHECK(filch_promise_create(pool, &promises[i], &inputs[i]));
    BENCH_CHECK(filch_future_all(pool, &all, inputs, count));
    BENCH_CHECK(filch_async(pool, &waiter, await_all, all));

    int64_t began = bench_now();
    bench_start(sample);
    for (size_t i = 0; i < count; i++) {
        bench_spin_until(began + PROMISE_GAP_NS * (int64_t)i);
        bench_expect("whether the wait ended early", filch_future_ready(waiter), false);
        BENCH_CHECK(filch_promise_fulfil(promises[i], nullptr));
    }
    BENCH_CHECK(filch_future_get(waiter, nullptr, FILCH_FOREVER));
    sample->values[0] = 100 * (double)waiter_cpu_ns / bench_stop(sample);

    for (size_t i = 0; i < count; i++) {
        filch_promise_release(promises[i]);
        filch_future_release(inputs[i]);
    }
    filch_future_release(all);
    filch_future_release(waiter);
    BENCH_CHECK(filch_pool_destroy(pool));
    free(inputs);
    free(promises);
}

/* The tasks are dealt out to this many clients. */
static size_t clients;
static uint64_t tasks;

static void task(void *number)
{
    bench_spin_until(bench_now() + TASK_NS);
    tally_task(number);
}

static void open_clients(const bench_sample *sample)
{
    clients = proportion_size(sample, 4, 32);
    tasks = bench_scaled(sample, USUAL_TASKS);
}

/* The pool is paused until now, so that starting the clients' threads is not timed. */
static void time_tasks(bench_sample *sample)
{
    bench_start(sample);
    BENCH_CHECK(filch_pool_resume(pool));
    while (tally_finished() < tasks)
        bench_sleep(POLL_NS);
    sample->values[0] = bench_stop(sample) / (double)tasks;
    sample->values[1] = (double)sample->cpu_ns / (double)tasks;
    tally_expect(tasks, 1);
}

static filch_group *serial;

static void *serial_task(void *number)
{
    task(number);
    return number;
}

static void serial_client(void *index)
{
    for (uint64_t number = (uintptr_t)index + 1; number <= tasks; number += clients) {
        filch_future *future;
        void *result;
        filch_task_options options = {.group = serial};
        BENCH_CHECK(filch_async_with(pool, &future, serial_task, tally_number(number), &options));
        BENCH_CHECK(filch_future_get(future, &result, FILCH_FOREVER));
        filch_future_release(future);
        bench_expect("a future's result", (uintptr_t)result, number);
    }
}

static void run_serial_group(bench_sample *sample)
{
    open_clients(sample);
    pool =
        proportion_pool(sample, (filch_config){.min_workers = (unsigned)clients + sample->threads});
    BENCH_CHECK(filch_group_create_with(pool, &serial, &(filch_group_options){.limit = 1}));
    BENCH_CHECK(filch_pool_pause(pool));
    for (size_t i = 0; i < clients; i++)
        BENCH_CHECK(filch_submit(pool, serial_client, tally_number(i)));
    time_tasks(sample);
    BENCH_CHECK(filch_pool_wait(pool, FILCH_FOREVER));
    filch_group_destroy(serial);
    BENCH_CHECK(filch_pool_destroy(pool));
}

static bench_sample *current;
static pthread_barrier_t all_there;

/* The last thread keeps the time. The barriers leave out the others' starts and ends. */
static void produce(size_t index)
{
    pthread_barrier_wait(&all_there);
    if (index == clients)
        time_tasks(current);
    else
        for (uint64_t number = index + 1; number <= tasks; number += clients)
            BENCH_CHECK(filch_submit(pool, task, tally_number(number)));
    pthread_barrier_wait(&all_there);
}

static void run_full_queue(bench_sample *sample)
{
    current = sample;
    open_clients(sample);
    pool = proportion_pool(sample, (filch_config){.queue_limit = QUEUE_LIMIT});
    BENCH_CHECK(filch_pool_pause(pool));
    BENCH_CHECK(pthread_barrier_init(&all_there, nullptr, (unsigned)clients + 1));
    bench_on_threads(clients + 1, produce);
    pthread_barrier_destroy(&all_there);
    BENCH_CHECK(filch_pool_destroy(pool));
}

/* clang-format off */
BENCH_WORKLOAD(all_of,
    .name = "all-of-waiter",
    .summary = "a task waits for all of so many promises, which are fulfilled 5 us apart",
    .metrics = {{"the waiter's CPU", "% of one", .ideally_zero = true}},
    .targets = {{BENCH_LIMIT, 10}},
    PROPORTION_ROW(run_all_of, "2,000", "20,000", "200,000"))

BENCH_WORKLOAD(serial_group,
    .name = "serial-waiters",
    .summary = "so many tasks each await futures of 20 us, from one group with a limit of 1",
    .metrics = {{"time", "ns/task"}, {"CPU time", "ns/task"}},
    .targets = {PROPORTION_FLAT},
    PROPORTION_ROW(run_serial_group, "4", "32", "320"))

BENCH_WORKLOAD(full_queue,
    .name = "blocked-producers",
    .summary = "so many threads submit tasks of 20 us under a queue_limit of 4",
    .metrics = {{"time", "ns/task"}, {"CPU time", "ns/task"}},
    .targets = {PROPORTION_FLAT},
    PROPORTION_ROW(run_full_queue, "4", "32", "320"))
/* clang-format on */
