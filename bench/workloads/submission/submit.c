/* Tiny tasks submitted from outside the pool, timed from the first submit to the last finish. */
#include "support/pooling.h"

#include <pthread.h>
#include <stdlib.h>

enum { USUAL_TASKS = 1000000, BATCH = 256 };

typedef struct {
    pthread_t thread;
    uint64_t first, last;
} producer;

static bench_pool pool;
static pthread_barrier_t starting_line;
static void (*submit_range)(uint64_t first, uint64_t last);

static void one_by_one(uint64_t first, uint64_t last)
{
    bench_pool own_copy = pool;
    for (uint64_t number = first; number <= last; number++)
        bench_submit(own_copy, number);
}

static void in_batches(uint64_t first, uint64_t last)
{
    void *args[BATCH];
    while (first <= last) {
        size_t count = 0;
        while (count < BATCH && first <= last)
            args[count++] = tally_number(first++);
        pool.ops->submit_batch(pool.handle, args, count);
    }
}

static void *produce(void *arg)
{
    const producer *self = arg;
    pthread_barrier_wait(&starting_line);
    pthread_barrier_wait(&starting_line); /* the clock has started */
    submit_range(self->first, self->last);
    bench_pool_leave(pool);
    return nullptr;
}

static void time_producers(bench_sample *sample)
{
    uint64_t tasks = bench_scaled(sample, USUAL_TASKS);
    unsigned count = sample->producers;
    producer *producers = bench_alloc(count, sizeof *producers);
    pool = bench_pool_open(sample, tally_task, 0);
    pthread_barrier_init(&starting_line, nullptr, count + 1);
    for (unsigned i = 0; i < count; i++) {
        producers[i].first = tasks * i / count + 1;
        producers[i].last = tasks * (i + 1) / count;
        BENCH_CHECK(pthread_create(&producers[i].thread, nullptr, produce, &producers[i]));
    }

    pthread_barrier_wait(&starting_line);
    bench_start(sample);
    pthread_barrier_wait(&starting_line);
    /* Joining first keeps this thread's polling off the CPUs for most of the time. */
    for (unsigned i = 0; i < count; i++)
        pthread_join(producers[i].thread, nullptr);
    tally_wait(tasks);
    sample->values[0] = bench_stop(sample) / (double)tasks;

    bench_pool_close(pool);
    tally_expect(tasks, 1);
    pthread_barrier_destroy(&starting_line);
    free(producers);
}

static void run(bench_sample *sample)
{
    submit_range = one_by_one;
    time_producers(sample);
}

static void run_batches(bench_sample *sample)
{
    submit_range = in_batches;
    time_producers(sample);
}

/* clang-format off */
BENCH_WORKLOAD(submit,
    .name = "submit",
    .family = "submission",
    .summary = "a million tiny tasks submitted from outside",
    .quick = true,
    .producers = {1, 4},
    .metrics = {{"time", "ns/task"}},
    .targets = {{BENCH_RATIO, 10, .producers = 1}, {BENCH_RATIO, 6}},
    .entries = {{"filch", run}, BENCH_POOL_RIVALS(run)})

BENCH_WORKLOAD(crowd,
    .name = "submit-crowd",
    .family = "submission",
    .summary = "a million tiny tasks submitted by very many threads",
    .threads = {BENCH_ALL_CPUS},
    .producers = {64},
    .metrics = {{"time", "ns/task"}},
    .targets = {{BENCH_RATIO, 2}},
    .entries = {{"filch", run}, BENCH_POOL_RIVALS(run)})

BENCH_WORKLOAD(batch,
    .name = "submit-batch",
    .family = "submission",
    .summary = "a million tiny tasks submitted 256 at a time",
    .producers = {1},
    .metrics = {{"time", "ns/task"}},
    .targets = {{BENCH_RATIO, 2}},
    .entries = {
        {"filch", run_batches},
        {"mutex", run_batches, .note = "one lock per batch; the other rivals have no such call"},
    })
/* clang-format on */
