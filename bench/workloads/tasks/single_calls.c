/* What one use costs, of the features that no race covers. */
#include "bench.h"

#include <filch.h>

enum { USES = 1024, SIDE = 32 };
enum { GRAIN, TILE, SCRATCH, ALL_OF, ANY_OF, CANCEL, STATS, PAUSE };

static filch_pool *pool;
static filch_scratch *scratch;
static uint64_t uses[USES];

static void use_block(void *unused, size_t lo, size_t hi)
{
    (void)unused;
    uses[lo] += hi - lo;
}

static void use_tile(void *unused, size_t row_lo, size_t row_hi, size_t column_lo, size_t column_hi)
{
    (void)unused;
    uses[row_lo * SIDE + column_lo] += (row_hi - row_lo) * (column_hi - column_lo);
}

/* Each of these makes one use, and is true if it gave the right answer. */

static bool lease_scratch(void)
{
    void *state;
    BENCH_CHECK(filch_scratch_acquire(scratch, &state));
    filch_scratch_release(scratch, state);
    return state != nullptr;
}

static bool compose_two_promises(bool wants_all)
{
    filch_promise *promises[2];
    filch_future *inputs[2], *composed;
    for (size_t i = 0; i < 2; i++)
        BENCH_CHECK(filch_promise_create(pool, &promises[i], &inputs[i]));
    BENCH_CHECK((wants_all ? filch_future_all : filch_future_any)(pool, &composed, inputs, 2));
    bool is_right = true;
    for (size_t i = 0; i < 2; i++) {
        BENCH_CHECK(filch_promise_fulfil(promises[i], nullptr));
        is_right &= filch_future_ready(composed) == (i == 1 || !wants_all);
        filch_promise_release(promises[i]);
        filch_future_release(inputs[i]);
    }
    filch_future_release(composed);
    return is_right;
}

static bool cancel_a_group(void)
{
    filch_group *group;
    BENCH_CHECK(filch_group_create(pool, &group));
    filch_group_cancel(group);
    int status = filch_group_wait(group, FILCH_FOREVER);
    filch_group_destroy(group);
    return status == -ECANCELED;
}

static bool use_once(unsigned variant)
{
    filch_stats stats;
    switch (variant) {
    case SCRATCH:
        return lease_scratch();
    case CANCEL:
        return cancel_a_group();
    case STATS:
        return filch_pool_stats(pool, &stats) == 0 && stats.tasks_queued == 0;
    case PAUSE:
        return filch_pool_pause(pool) == 0 && filch_pool_resume(pool) == 0;
    default:
        return compose_two_promises(variant == ALL_OF);
    }
}

static void use_often(unsigned variant)
{
    if (variant == GRAIN)
        BENCH_CHECK(
            filch_for_with(pool, 0, USES, use_block, nullptr, &(filch_for_options){.grain = 1}));
    else if (variant == TILE)
        BENCH_CHECK(filch_for_2d_with(pool, 0, SIDE, 0, SIDE, use_tile, nullptr,
                                      &(filch_for_2d_options){.tile_rows = 1, .tile_columns = 1}));
    else
        for (size_t i = 0; i < USES; i++)
            uses[i] += use_once(variant);
}

static void run(bench_sample *sample)
{
    filch_config config = {.parallelism = sample->threads, .min_workers = sample->threads};
    BENCH_CHECK(filch_pool_create(&pool, &config));
    BENCH_CHECK(filch_scratch_create(pool, &scratch, sizeof(int), nullptr, nullptr, nullptr));
    uint64_t rounds = 0;
    for (; bench_repeat(sample); rounds++)
        use_often(sample->variant);
    sample->values[0] = bench_ns_per(sample, USES);
    filch_scratch_destroy(scratch);
    BENCH_CHECK(filch_pool_destroy(pool));
    for (size_t i = 0; i < USES; i++)
        bench_expect("the number of right uses", uses[i], rounds);
}

/* clang-format off */
BENCH_WORKLOAD(single_calls,
    .name = "single-calls",
    .family = "tasks",
    .summary = "one empty use of each feature that no race covers",
    .variants = {[GRAIN] = "grain", [TILE] = "tile", [SCRATCH] = "scratch", [ALL_OF] = "all-of",
                 [ANY_OF] = "any-of", [CANCEL] = "cancel", [STATS] = "stats", [PAUSE] = "pause"},
    .threads = {BENCH_ALL_CPUS},
    .metrics = {{"time", "ns/use"}},
    .entries = {{"filch", run}})
/* clang-format on */
