/* Submitted tasks, groups and futures. */
#include "workload.h"

static void **numbers;
static filch_future **futures;
static bool futures_were_right;

static void run_submit(void)
{
    for (size_t item = 0; item < trial.items; item++)
        MUST(filch_submit(trial.pool, do_item, (void *)item));
    MUST(filch_pool_wait(trial.pool, FILCH_FOREVER));
}

static void prepare_batch(void)
{
    if (numbers)
        return;
    numbers = machine_allocate(trial.items * sizeof *numbers);
    for (size_t item = 0; item < trial.items; item++)
        numbers[item] = (void *)item;
}

static void run_batch(void)
{
    MUST(filch_submit_batch(trial.pool, do_item, numbers, trial.items, nullptr));
    MUST(filch_pool_wait(trial.pool, FILCH_FOREVER));
}

static void fill_group(void *unused)
{
    (void)unused;
    filch_group *group;
    MUST(filch_group_create(trial.pool, &group));
    for (size_t item = 0; item < trial.items; item++)
        MUST(filch_group_submit(group, do_item, (void *)item));
    MUST(filch_group_wait(group, FILCH_FOREVER));
    filch_group_destroy(group);
}

static void run_group(void)
{
    MUST(filch_submit(trial.pool, fill_group, nullptr));
    MUST(filch_pool_wait(trial.pool, FILCH_FOREVER));
}

static void prepare_futures(void)
{
    if (!futures)
        futures = machine_allocate(trial.items * sizeof *futures);
    futures_were_right = true;
}

static void *do_and_return_item(void *number)
{
    do_item(number);
    return number;
}

static void run_futures(void)
{
    for (size_t item = 0; item < trial.items; item++)
        MUST(filch_async(trial.pool, &futures[item], do_and_return_item, (void *)item));
    for (size_t item = 0; item < trial.items; item++) {
        void *result;
        MUST(filch_future_get(futures[item], &result, FILCH_FOREVER));
        futures_were_right &= result == (void *)item;
        filch_future_release(futures[item]);
    }
}

static bool futures_are_right(void)
{
    return futures_were_right;
}

const struct workload task_workloads[] = {
    {"tasks-10us", "one producer's 40,000 tasks of 10 us", 40000, 10000, .has_yardsticks = true,
     .run = run_submit},
    {"tasks-1us", "one producer's 100,000 tasks of 1 us", 100000, 1000, .has_yardsticks = true,
     .run = run_submit},
    {"batch-1us", "the same, submitted as one batch", 100000, 1000, .has_yardsticks = true,
     .prepare = prepare_batch, .run = run_batch},
    {"group", "a task fills a group with 40,000 tasks of 10 us", 40000, 10000,
     .has_yardsticks = true, .run = run_group},
    {"futures", "40,000 futures of 10 us, collected in order", 40000, 10000, .has_yardsticks = true,
     .prepare = prepare_futures, .run = run_futures, .is_right = futures_are_right},
    {}};
