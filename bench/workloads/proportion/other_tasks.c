/* Cancelling and awaiting a small group, while the pool holds many tasks of others. */
#include "proportion.h"

#include "support/tally.h"

enum { CHILDREN = 4 };

#define HOUR_NS (3600 * BENCH_SECOND)

static filch_pool *pool;

static void never(void *unused)
{
    (void)unused;
    bench_wrong("the number of delayed tasks that ran early", 1, 0);
}

static filch_group *delayed_group(size_t tasks)
{
    filch_task_options options = {.delay_ns = HOUR_NS};
    BENCH_CHECK(filch_group_create(pool, &options.group));
    for (size_t i = 0; i < tasks; i++)
        BENCH_CHECK(filch_submit_with(pool, never, nullptr, &options));
    return options.group;
}

static void cancel(filch_group *group)
{
    filch_group_cancel(group);
    int status = filch_group_wait(group, FILCH_FOREVER);
    bench_expect("the error of a cancelled group", (uint64_t)-status, ECANCELED);
    filch_group_destroy(group);
}

static void run_cancels(bench_sample *sample)
{
    pool = proportion_pool(sample, (filch_config){});
    filch_group *others = delayed_group(proportion_size(sample, 2000, 100000));
    while (bench_repeat(sample))
        cancel(delayed_group(1));
    sample->values[0] = bench_ns_per(sample, 1);
    cancel(others);
    BENCH_CHECK(filch_pool_destroy(pool));
}

static void child(void *done)
{
    *(bool *)done = true;
}

static void request(void *number)
{
    bool done[CHILDREN] = {false};
    filch_task_options options = {.priority = FILCH_PRIORITY_LOW};
    BENCH_CHECK(filch_group_create(pool, &options.group));
    for (int i = 0; i < CHILDREN; i++)
        BENCH_CHECK(filch_submit_with(pool, child, &done[i], &options));
    BENCH_CHECK(filch_group_wait(options.group, FILCH_FOREVER));
    filch_group_destroy(options.group);
    for (int i = 0; i < CHILDREN; i++)
        bench_expect("whether an awaited child has run", done[i], true);
    tally_task(number);
}

static void run_requests(bench_sample *sample)
{
    uint64_t requests = proportion_size(sample, 5000, 50000);
    pool = proportion_pool(sample, (filch_config){.min_workers = sample->threads});
    BENCH_CHECK(filch_pool_pause(pool));
    for (uint64_t number = 1; number <= requests; number++)
        BENCH_CHECK(filch_submit(pool, request, tally_number(number)));
    bench_start(sample);
    BENCH_CHECK(filch_pool_resume(pool));
    BENCH_CHECK(filch_pool_wait(pool, FILCH_FOREVER));
    sample->values[0] = bench_stop(sample) / (double)requests;
    BENCH_CHECK(filch_pool_destroy(pool));
    tally_expect(requests, 1);
}

static filch_group *chain;
static uint64_t chain_length;

static void chain_link(void *number)
{
    if ((uintptr_t)number < chain_length)
        BENCH_CHECK(filch_group_submit(chain, chain_link, tally_number((uintptr_t)number + 1)));
    BENCH_CHECK(filch_submit(pool, tally_task, number));
}

static void await_chain(void *unused)
{
    (void)unused;
    BENCH_CHECK(filch_group_create(pool, &chain));
    BENCH_CHECK(filch_group_submit(chain, chain_link, tally_number(1)));
    filch_group_destroy(chain);
}

/* The caller holds the only permit, so the unrelated tasks pile up in its deque. */
static void run_chain(bench_sample *sample)
{
    chain_length = proportion_size(sample, 5000, 50000);
    BENCH_CHECK(filch_pool_create(&pool, &(filch_config){.parallelism = 1}));
    bench_start(sample);
    filch_run(pool, await_chain, nullptr);
    sample->values[0] = bench_stop(sample) / (double)chain_length;
    BENCH_CHECK(filch_pool_destroy(pool));
    tally_expect(chain_length, 1);
}

/* clang-format off */
BENCH_WORKLOAD(timers,
    .name = "other-timers",
    .summary = "make and cancel a group with one delayed task, among so many others",
    .metrics = {{"time", "ns/group"}},
    .targets = {PROPORTION_FLAT},
    PROPORTION_ROW(run_cancels, "2,000", "100,000", "1,000,000"))

BENCH_WORKLOAD(backlog,
    .name = "other-backlog",
    .summary = "so many queued requests each await four low-priority children",
    .metrics = {{"time", "ns/request"}},
    .targets = {PROPORTION_FLAT},
    PROPORTION_ROW(run_requests, "5,000", "50,000", "500,000"))

BENCH_WORKLOAD(children,
    .name = "other-children",
    .summary = "await a group of so many tasks, each of which queues the next and an unrelated one",
    .metrics = {{"time", "ns/task"}},
    .targets = {PROPORTION_FLAT},
    PROPORTION_ROW(run_chain, "5,000", "50,000", "500,000"))
/* clang-format on */
