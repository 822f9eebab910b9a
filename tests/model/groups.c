/* Groups: completion, helping and limits against cancellation. */
#include "pools.h"

static filch_group *group;
static struct ending {
    unsigned count;
    int status;
} endings[MOST_ITEMS];

static void note_ending(void *item, int status)
{
    struct ending *ending = &endings[(struct item *)item - items];
    ending->count++;
    ending->status = status;
}

static void submit_to_group(int number)
{
    filch_task_options options = {.group = group, .done = note_ending};
    REQUIRE(filch_submit_with(pool, item_run, item_prepare(number), &options) == 0);
}

static void require_accounted_for(int count)
{
    for (int i = 0; i < count; i++)
        REQUIRE(endings[i].count == 1 && endings[i].status == (items[i].runs ? 0 : -ECANCELED));
}

static void open_group(unsigned limit)
{
    REQUIRE(filch_group_create_with(pool, &group, &(filch_group_options){.limit = limit}) == 0);
}

CHECK(group_is_freed_by_its_waiter, 1, 1500)
{
    OPEN_FIXED_POOL(2);
    open_group(0);
    model_explore();
    submit_to_group(0);
    submit_to_group(1);
    filch_group_destroy(group);
    require_items_ran(2);
    close_pool();
}

static int reason;

static void fail_group(void *failing)
{
    reason = 1;
    filch_group_fail(failing, -EIO);
}

CHECK(group_completion_against_failure, 1, 1500)
{
    OPEN_FIXED_POOL(2);
    open_group(model_any(2));
    model_explore();
    int canceller = model_start(fail_group, group);
    submit_to_group(0);
    submit_to_group(1);
    int status = filch_group_wait(group, FILCH_FOREVER);
    require_accounted_for(2);
    REQUIRE(status ? status == -EIO && reason : items[0].runs && items[1].runs);
    model_join(canceller);
    REQUIRE(filch_group_wait(group, FILCH_FOREVER) == -EIO);
}

static void wait_for_group(void *unused)
{
    (void)unused;
    REQUIRE(filch_group_wait(group, FILCH_FOREVER) == 0);
}

static void submit_one_more(void *unused)
{
    (void)unused;
    submit_to_group(1);
    model_await(&items_run, 2);
}

static void fill_and_wait(void *unused)
{
    submit_to_group(0);
    REQUIRE(filch_group_submit(group, submit_one_more, nullptr) == 0);
    wait_for_group(unused);
    require_items_ran(2);
}

/* One worker stays in a task until the group's other tasks have run, so the other must find them
 * even if it is the waiter and has gone to sleep. */
CHECK(waiting_worker_helps_its_group, 1, 2000)
{
    OPEN_POOL(.min_workers = 2, .max_workers = 2, .fifo = model_any(2));
    open_group(0);
    model_explore();
    REQUIRE(filch_submit(pool, fill_and_wait, nullptr) == 0);
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
}

static void wait_twice(void *unused)
{
    wait_for_group(unused);
    wait_for_group(unused);
}

CHECK(only_worker_waits_while_outsiders_submit, 1, 2000)
{
    OPEN_FIXED_POOL(1);
    open_group(model_any(2));
    model_explore();
    REQUIRE(filch_submit(pool, wait_twice, nullptr) == 0);
    filch_task_options delayed = {.group = group, .delay_ns = 1000 * (int64_t)model_any(2)};
    REQUIRE(filch_submit_with(pool, item_run, item_prepare(0), &delayed) == 0);
    submit_to_group(1);
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
    require_items_ran(2);
}

static unsigned cue;

static void give_cue(void *unused)
{
    (void)unused;
    model_post(&cue);
    model_explore();
}

static void wait_and_wait_again_on_cue(void *unused)
{
    REQUIRE(filch_group_submit(group, give_cue, unused) == 0);
    wait_for_group(unused);
    model_await(&cue, 2);
    wait_for_group(unused);
}

/* A wait notes how far the shared lane holds nothing of the group, and the next starts there. */
CHECK(second_wait_finds_a_task_queued_during_the_first, 1, 1500)
{
    OPEN_FIXED_POOL(1);
    open_group(0);
    submit_item(1); /* so that the last task needs no new segment, which would order it */
    REQUIRE(filch_submit(pool, wait_and_wait_again_on_cue, nullptr) == 0);
    model_await(&cue, 1);
    REQUIRE(filch_group_submit(group, item_run, item_prepare(0)) == 0);
    model_post(&cue);
    model_await(&items_run, 2);
}

static void run_after_the_previous(void *item)
{
    REQUIRE(item == items || ((struct item *)item)[-1].runs);
    item_run(item);
}

CHECK(serial_group_runs_in_order, 1, 2000)
{
    OPEN_FIXED_POOL(2);
    open_group(1);
    model_explore();
    for (int i = 0; i < 3; i++)
        REQUIRE(filch_group_submit(group, run_after_the_previous, item_prepare(i)) == 0);
    filch_group_destroy(group);
    require_items_ran(3);
}

static void poll_until_cancelled(void *nested)
{
    while (!filch_group_status(nested))
        cpu_relax();
    REQUIRE(reason);
}

CHECK(cancellation_reaches_a_nested_group, 2, 1500)
{
    OPEN_FIXED_POOL(1);
    open_group(0);
    filch_group *nested;
    REQUIRE(filch_group_create_with(pool, &nested, &(filch_group_options){.parent = group}) == 0);
    model_explore();
    int poller = model_start(poll_until_cancelled, nested);
    model_start(fail_group, group);
    filch_group_wait(group, FILCH_FOREVER);
    model_join(poller);
}

static void run_and_destroy_group(void *item)
{
    submit_to_group(1);
    filch_group_destroy(group);
    item_run(item);
}

CHECK(last_task_frees_a_detached_group, 1, 1000)
{
    OPEN_FIXED_POOL(2);
    open_group(0);
    model_explore();
    REQUIRE(filch_group_submit(group, run_and_destroy_group, item_prepare(0)) == 0);
    close_pool();
    require_items_ran(2);
}

static void destroy_on_cue(void *unused)
{
    (void)unused;
    model_await(&cue, 1);
    filch_group_destroy(group);
}

static void *give_cue_and_outlast(void *unused)
{
    model_post(&cue);
    model_settle();
    model_explore();
    return unused;
}

static void end_last_and_reuse_the_record(void *unused)
{
    open_group(0);
    REQUIRE(filch_group_submit(group, destroy_on_cue, unused) == 0);
    model_settle();
    filch_future *last;
    filch_task_options options = {.group = group};
    REQUIRE(filch_async_with(pool, &last, give_cue_and_outlast, unused, &options) == 0);
    REQUIRE(filch_future_get(last, nullptr, FILCH_FOREVER) == 0);
    filch_group *successor;
    REQUIRE(filch_group_create(pool, &successor) == 0);
}

CHECK(detached_groups_record_is_reused, 1, 0)
{
    OPEN_FIXED_POOL(2);
    REQUIRE(filch_submit(pool, end_last_and_reuse_the_record, nullptr) == 0);
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
}

CHECK(discard_accounts_for_every_task, 1, 1000)
{
    OPEN_FIXED_POOL(2);
    open_group(model_any(2));
    model_explore();
    submit_to_group(0);
    submit_to_group(1);
    REQUIRE(filch_pool_shutdown(pool, FILCH_DISCARD, FILCH_FOREVER) == 0);
    require_accounted_for(2);
    filch_group_destroy(group);
    close_pool();
}
