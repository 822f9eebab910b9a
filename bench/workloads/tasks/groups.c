/* Groups beside oneTBB's task_group: one large group, and a group at every node of a recursion. */
#include "groups.h"

#include "contestants/native.h"
#include "support/fib.h"
#include "support/forking.h"
#include "support/tally.h"

#include <filch.h>

enum { USUAL_TASKS = 200000, USUAL_N = 27 };

static uint64_t repeats;

static void fill_group_of(filch_pool *pool, uint64_t tasks)
{
    filch_group *group;
    BENCH_CHECK(filch_group_create(pool, &group));
    for (uint64_t number = 1; number <= tasks; number++)
        BENCH_CHECK(filch_group_submit(group, tally_task, tally_number(number)));
    BENCH_CHECK(filch_group_wait(group, FILCH_FOREVER));
    filch_group_destroy(group);
}

static void fill_group(void *sized)
{
    fill_group_of(nullptr, ((sized_job *)sized)->size);
}

static void check_tally(void *sized)
{
    tally_expect(((sized_job *)sized)->size, ++repeats);
}

static void run_inside(bench_sample *sample)
{
    sized_job job = {bench_scaled(sample, USUAL_TASKS)};
    sample->values[0] =
        bench_time_forks(sample, (bench_fork_job){&job, check_tally, (double)job.size});
}

static void run_outside(bench_sample *sample)
{
    sized_job job = {bench_scaled(sample, USUAL_TASKS)};
    filch_pool *pool;
    BENCH_CHECK(filch_pool_create(&pool, &(filch_config){.parallelism = sample->threads}));
    while (bench_repeat(sample)) {
        fill_group_of(pool, job.size);
        check_tally(&job);
    }
    BENCH_CHECK(filch_pool_destroy(pool));
    sample->values[0] = bench_ns_per(sample, (double)job.size);
}

static void group_fib(void *sized)
{
    sized_job *job = sized;
    if (job->size < 2) {
        job->answer = job->size;
        return;
    }
    sized_job a = {job->size - 1}, b = {job->size - 2};
    filch_group *group;
    BENCH_CHECK(filch_group_create(nullptr, &group));
    BENCH_CHECK(filch_group_submit(group, group_fib, &a));
    group_fib(&b);
    BENCH_CHECK(filch_group_wait(group, FILCH_FOREVER));
    filch_group_destroy(group);
    job->answer = a.answer + b.answer;
}

static void run_fib(bench_sample *sample)
{
    bench_time_fib(sample, USUAL_N);
}

/* clang-format off */
BENCH_WORKLOAD(outside,
    .name = "group-outside",
    .family = "tasks",
    .summary = "an outside thread fills a group with 200,000 tiny tasks and waits",
    .metrics = {{"time", "ns/task"}},
    .targets = {{BENCH_RATIO, 3, "tbb"}},
    .entries = {
        {"filch", run_outside},
        {"tbb", BENCH_IF_TBB(run_inside), BENCH_IF_TBB(bench_tbb_fill_group),
         "a thread that uses a task_group becomes one of the pool's"},
    })

BENCH_WORKLOAD(inside,
    .name = "group-inside",
    .family = "tasks",
    .summary = "a task fills a group with 200,000 tiny tasks and waits",
    .metrics = {{"time", "ns/task"}},
    .targets = {{BENCH_RATIO, 3, "tbb"}},
    .entries = {
        {"filch", run_inside, fill_group},
        {"tbb", BENCH_IF_TBB(run_inside), BENCH_IF_TBB(bench_tbb_fill_group)},
    })

BENCH_WORKLOAD(fib,
    .name = "group-fib",
    .family = "tasks",
    .summary = "fib(27) with a group at every call",
    .metrics = {{"time", "ns/group"}},
    .targets = {{BENCH_RATIO, 3, "tbb"}},
    .entries = {
        {"filch", run_fib, group_fib},
        {"tbb", BENCH_IF_TBB(run_fib), BENCH_IF_TBB(bench_tbb_group_fib)},
    })
/* clang-format on */
