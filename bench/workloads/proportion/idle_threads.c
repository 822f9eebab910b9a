/* A future's round trip, in a pool that many threads have used or that has many idle workers. */
#include "proportion.h"

#include "support/system.h"
#include "support/tally.h"
#include "support/threads.h"

#include <pthread.h>
#include <sys/param.h>

/* More at once would pass the limit on threads that many systems set. */
enum { SUBMITTERS_AT_ONCE = 2000 };

static filch_pool *pool;
static pthread_barrier_t all_submitted;
static size_t submitters_gone;

static void *successor(void *number)
{
    return tally_number((uintptr_t)number + 1);
}

static void time_round_trips(bench_sample *sample)
{
    for (uint64_t number = 0; bench_repeat(sample); number++) {
        filch_future *future;
        void *result;
        BENCH_CHECK(filch_async(pool, &future, successor, tally_number(number)));
        BENCH_CHECK(filch_future_get(future, &result, FILCH_FOREVER));
        filch_future_release(future);
        bench_expect("a future's result", (uintptr_t)result, number + 1);
    }
    sample->values[0] = bench_ns_per(sample, 1);
    BENCH_CHECK(filch_pool_destroy(pool));
}

static void submit_once(size_t index)
{
    BENCH_CHECK(filch_submit(pool, tally_task, tally_number(submitters_gone + index + 1)));
    pthread_barrier_wait(&all_submitted);
}

static void run_after_submitters(bench_sample *sample)
{
    size_t submitters = proportion_size(sample, 2, 2000);
    pool = proportion_pool(sample, (filch_config){});
    while (submitters_gone < submitters) {
        size_t wave = MIN(submitters - submitters_gone, SUBMITTERS_AT_ONCE);
        BENCH_CHECK(pthread_barrier_init(&all_submitted, nullptr, (unsigned)wave));
        bench_on_threads(wave, submit_once);
        pthread_barrier_destroy(&all_submitted);
        submitters_gone += wave;
    }
    tally_wait(submitters);
    tally_expect(submitters, 1);
    time_round_trips(sample);
}

static void run_beside_workers(bench_sample *sample)
{
    unsigned workers = (unsigned)proportion_size(sample, 2, 512);
    pool = proportion_pool(sample, (filch_config){.min_workers = workers});
    for (filch_stats stats = {}; stats.workers_parked < workers; bench_sleep(BENCH_MS))
        BENCH_CHECK(filch_pool_stats(pool, &stats));
    time_round_trips(sample);
}

/* clang-format off */
BENCH_WORKLOAD(submitters,
    .name = "past-submitters",
    .summary = "a future's round trip, after so many submitting threads have exited",
    .metrics = {{"time", "ns/future"}},
    .targets = {PROPORTION_FLAT},
    PROPORTION_ROW(run_after_submitters, "2", "2,000", "20,000, in ten waves"))

BENCH_WORKLOAD(workers,
    .name = "idle-workers",
    .summary = "a future's round trip, with so many workers alive",
    .metrics = {{"time", "ns/future"}},
    .targets = {PROPORTION_FLAT},
    PROPORTION_ROW(run_beside_workers, "2", "512", "5,120"))
/* clang-format on */
