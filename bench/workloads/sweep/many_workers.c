/* What the scheduler does per task as workers are added. These are counts, not times, so they mean
 * something even where the workers far outnumber the CPUs. */
#include "bench.h"
#include "support/tally.h"
#include "support/work.h"

#include <filch.h>

enum { FORKS, SUBMISSIONS };
enum { USUAL_ROUNDS = 40, TASKS_PER_ROUND = 1024, WORK_PER_TASK = 500 };

static void task(void *number)
{
    bench_work(WORK_PER_TASK);
    tally_task(number);
}

FILCH_TASK(void, halve, (uint64_t, first), (uint64_t, count))
{
    if (count == 1) {
        task(tally_number(first));
        return;
    }
    FILCH_FORK(halve, first + count / 2, count - count / 2);
    FILCH_CALL(halve, first, count / 2);
    FILCH_JOIN(halve);
}

static void run_round(filch_pool *pool, unsigned variant)
{
    if (variant == FORKS)
        FILCH_RUN(pool, halve, 1, TASKS_PER_ROUND);
    for (uint64_t number = 1; variant == SUBMISSIONS && number <= TASKS_PER_ROUND; number++)
        BENCH_CHECK(filch_submit(pool, task, tally_number(number)));
    BENCH_CHECK(filch_pool_wait(pool, FILCH_FOREVER));
}

static void run(bench_sample *sample)
{
    filch_pool *pool;
    filch_config config = {.min_workers = sample->threads, .max_workers = sample->threads};
    BENCH_CHECK(filch_pool_create(&pool, &config));
    size_t rounds = bench_scaled(sample, USUAL_ROUNDS);
    bench_start(sample);
    for (size_t round = 0; round < rounds; round++)
        run_round(pool, sample->variant);
    bench_stop(sample);

    filch_stats stats;
    BENCH_CHECK(filch_pool_stats(pool, &stats));
    BENCH_CHECK(filch_pool_destroy(pool));
    tally_expect(TASKS_PER_ROUND, rounds);
    double thousands = (double)rounds * TASKS_PER_ROUND / 1000;
    sample->values[0] = (double)(stats.steals + stats.failed_steals) / thousands;
    sample->values[1] = (double)stats.wakeups / thousands;
    sample->values[2] = (double)stats.barriers / thousands;
}

/* clang-format off */
BENCH_WORKLOAD(many_workers,
    .name = "many-workers",
    .family = "sweep",
    .summary = "the scheduler's own counts for rounds of 1,024 small tasks",
    .variants = {[FORKS] = "forks", [SUBMISSIONS] = "submissions"},
    .threads = {4, 16, 64, 256},
    .metrics = {{"steal attempts", "per 1,000 tasks"}, {"wake-ups", "per 1,000 tasks"},
                {"barriers", "per 1,000 tasks"}},
    .entries = {{"filch", run}})
/* clang-format on */
