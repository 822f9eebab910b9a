/* thpool.h: a flood of tiny jobs, and the rounds of a solver, each ended by a wait. */
#include "support/pooling.h"
#include "support/work.h"

#include <thpool.h>

#include <pthread.h>
#include <stdatomic.h>

enum { USUAL_JOBS = 1000000, JOBS_PER_ROUND = 12 };

static uint64_t steps_per_job;

static void job(void *number)
{
    if (steps_per_job)
        bench_work(steps_per_job);
    tally_task(number);
}

static threadpool own_pool;

static void own_round(uint64_t jobs)
{
    for (uint64_t number = 1; number <= jobs; number++)
        BENCH_CHECK(thpool_add_work(own_pool, job, tally_number(number)));
    thpool_wait(own_pool);
}

/* The mutex pool has no wait of its own, so it gets a countdown that locks once per round. */
static bench_pool rival_pool;
static _Atomic(uint64_t) unfinished;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t all_finished = PTHREAD_COND_INITIALIZER;

static void counted_job(void *number)
{
    job(number);
    if (atomic_fetch_sub(&unfinished, 1) == 1) {
        pthread_mutex_lock(&lock);
        pthread_mutex_unlock(&lock);
        pthread_cond_signal(&all_finished);
    }
}

static void rival_round(uint64_t jobs)
{
    unfinished = jobs;
    bench_submit_all(rival_pool, jobs);
    pthread_mutex_lock(&lock);
    while (unfinished > 0)
        pthread_cond_wait(&all_finished, &lock);
    pthread_mutex_unlock(&lock);
}

static void time_flood(bench_sample *sample, void (*round)(uint64_t))
{
    uint64_t jobs = bench_scaled(sample, USUAL_JOBS);
    bench_start(sample);
    round(jobs);
    sample->values[0] = bench_stop(sample) / (double)jobs;
    tally_expect(jobs, 1);
}

static void time_rounds(bench_sample *sample, void (*round)(uint64_t))
{
    uint64_t rounds = 0;
    steps_per_job = bench_steps_in(sample->task_ns);
    for (; bench_repeat(sample); rounds++)
        round(JOBS_PER_ROUND);
    sample->values[0] = bench_ns_per(sample, 1) / BENCH_US;
    tally_expect(JOBS_PER_ROUND, rounds);
}

static void run_own(bench_sample *sample)
{
    own_pool = bench_need("a pool", thpool_init((int)sample->threads));
    (sample->task_ns ? time_rounds : time_flood)(sample, own_round);
    thpool_destroy(own_pool);
}

static void run_rival(bench_sample *sample)
{
    rival_pool = bench_pool_open(sample, counted_job, 0);
    (sample->task_ns ? time_rounds : time_flood)(sample, rival_round);
    bench_pool_close(rival_pool);
}

static void serial_round(uint64_t jobs)
{
    for (uint64_t number = 1; number <= jobs; number++)
        job(tally_number(number));
}

static void run_serial(bench_sample *sample)
{
    time_rounds(sample, serial_round);
}

/* clang-format off */
BENCH_WORKLOAD(flood,
    .name = "thpool-tiny",
    .family = "interfaces",
    .summary = "a million tiny jobs through thpool.h, then a wait",
    .metrics = {{"time", "ns/job"}},
    .targets = {{BENCH_RATIO, 3, "mutex"}},
    .entries = {{"filch", run_own}, {"mutex", run_rival}})

BENCH_WORKLOAD(rounds,
    .name = "thpool-rounds",
    .family = "interfaces",
    .summary = "rounds of a dozen jobs through thpool.h, each followed by a wait",
    .task_ns = {1500},
    .metrics = {{"time", "us/round"}},
    .targets = {{BENCH_RATIO, 2, "mutex"}},
    .entries = {{"filch", run_own}, {"mutex", run_rival}, {"serial", run_serial, .reference = true}})
/* clang-format on */
