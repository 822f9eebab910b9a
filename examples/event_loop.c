/* Offloads work from a libuv loop and hears back. The loop's thread never blocks in filch and
 * never runs a task: a full queue refuses at once, and `done` wakes the loop. */
#include <filch.h>

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

enum { JOBS = 100, NUMBERS_PER_JOB = 1000, PRIMES_IN_ALL = 9592 };

typedef struct job {
    int first_number;
    int primes;
    int status;
    struct job *next;
} job;

static filch_pool *pool;
static uv_async_t bell;
static _Atomic(job *) finished_jobs;

static job jobs[JOBS];

/* Only the loop's thread uses these. */
static int offloaded;
static int collected;
static int primes;

static void check(int status, const char *(*explain)(int))
{
    if (status != 0) {
        fprintf(stderr, "event_loop: %s\n", explain(status));
        exit(EXIT_FAILURE);
    }
}

static bool is_prime(int number)
{
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return number >= 2;
}

/* On a worker. */
static void count_primes(void *arg)
{
    job *self = arg;
    for (int i = 0; i < NUMBERS_PER_JOB; i++)
        self->primes += is_prime(self->first_number + i);
}

/* On a worker, whether the job ran or was cancelled. */
static void hand_back(void *arg, int status)
{
    job *self = arg;
    self->status = status;
    self->next = atomic_load(&finished_jobs);
    while (!atomic_compare_exchange_weak(&finished_jobs, &self->next, self))
        continue;
    uv_async_send(&bell);
}

static void offload_while_there_is_room(void)
{
    const filch_task_options options = {.no_wait = true, .done = hand_back};
    for (; offloaded < JOBS; offloaded++) {
        jobs[offloaded].first_number = offloaded * NUMBERS_PER_JOB;
        int status = filch_submit_with(pool, count_primes, &jobs[offloaded], &options);
        if (status == -EAGAIN)
            return; /* The jobs that fill the queue will ring the bell. */
        check(status, filch_strerror);
    }
}

/* On the loop. libuv may merge several rings into one call. */
static void collect(uv_async_t *rung)
{
    for (job *each = atomic_exchange(&finished_jobs, nullptr); each; each = each->next) {
        check(each->status, filch_strerror);
        primes += each->primes;
        collected++;
    }
    offload_while_there_is_room();
    if (collected == JOBS)
        uv_stop(rung->loop);
}

int main(void)
{
    uv_loop_t loop;
    check(uv_loop_init(&loop), uv_strerror);
    check(uv_async_init(&loop, &bell, collect), uv_strerror);
    check(filch_pool_create(&pool, &(filch_config){.queue_limit = 8}), filch_strerror);

    offload_while_there_is_room();
    uv_run(&loop, UV_RUN_DEFAULT);

    /* The pool goes first: a worker may still be ringing the bell. */
    check(filch_pool_destroy(pool), filch_strerror);
    uv_close((uv_handle_t *)&bell, nullptr);
    uv_run(&loop, UV_RUN_DEFAULT);
    check(uv_loop_close(&loop), uv_strerror);

    printf("%d primes below %d\n", primes, JOBS * NUMBERS_PER_JOB);
    return primes == PRIMES_IN_ALL ? EXIT_SUCCESS : EXIT_FAILURE;
}
