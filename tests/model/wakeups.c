/* No wake-up is lost. A task that is left in a queue shows as a deadlock. */
#include "pools.h"

static void submit_two_in_turn(void)
{
    model_explore();
    submit_item(0);
    model_await(&items_run, 1);
    submit_item(1);
    model_await(&items_run, 2);
}

CHECK(submit_against_park, 1, 1500)
{
    OPEN_FIXED_POOL(2);
    submit_two_in_turn();
}

CHECK(submit_against_park_of_the_only_worker, 2, 1000)
{
    OPEN_FIXED_POOL(1);
    submit_two_in_turn();
}

CHECK(submit_against_retirement, 1, 2000)
{
    OPEN_POOL(.max_workers = 1 + model_any(2), .idle_timeout_ms = 1);
    submit_two_in_turn();
}

static unsigned exits;

static void note_exit(void *context, unsigned index)
{
    (void)context;
    (void)index;
    model_post(&exits);
}

CHECK(idle_worker_retires_and_is_replaced, 1, 1500)
{
    OPEN_POOL(.max_workers = 1, .idle_timeout_ms = 1, .on_worker_exit = note_exit);
    model_explore();
    for (int i = 0; i < 2; i++) {
        submit_item(i);
        model_await(&exits, (unsigned)i + 1);
    }
}

CHECK(second_task_wakes_a_second_worker, 1, 1500)
{
    OPEN_POOL(.min_workers = 2 * model_any(2), .max_workers = 2);
    model_explore();
    REQUIRE(filch_submit(pool, await_items, (void *)1) == 0);
    submit_item(0);
    model_await(&items_run, 1);
}

static void submit_and_stay(void *count)
{
    for (int i = 0; i < (int)(intptr_t)count; i++)
        submit_item(i);
    await_items(count);
}

CHECK(task_of_a_silent_worker_is_stolen, 1, 1500)
{
    OPEN_FIXED_POOL(2);
    model_explore();
    REQUIRE(filch_submit(pool, submit_and_stay, (void *)2) == 0);
    model_await(&items_run, 2);
}

static unsigned cue;

static void await_cue(void *unused)
{
    (void)unused;
    model_await(&cue, 1);
}

static void submit_four_and_stay(void *unused)
{
    for (int i = 0; i < 2; i++)
        REQUIRE(filch_submit(pool, await_cue, unused) == 0);
    model_settle();
    REQUIRE(filch_submit(pool, await_items, (void *)3) == 0);
    for (int i = 0; i < 3; i++)
        submit_item(i);
    model_post(&cue);
    model_explore();
    await_items((void *)3);
}

/* A thief takes two at once and stays in the first, so the third worker must find the second. */
CHECK(stolen_batch_stays_visible, 1, 2500)
{
    OPEN_FIXED_POOL(3);
    REQUIRE(filch_submit(pool, submit_four_and_stay, nullptr) == 0);
    model_await(&items_run, 3);
}

CHECK(every_priority_is_taken, 1, 1000)
{
    OPEN_FIXED_POOL(2);
    model_explore();
    for (int i = 0; i < 3; i++) {
        filch_task_options options = {.priority = i ? FILCH_PRIORITY_HIGH : FILCH_PRIORITY_LOW};
        REQUIRE(filch_submit_with(pool, item_run, item_prepare(i), &options) == 0);
    }
    model_await(&items_run, 3);
}

CHECK(submitter_wakes_when_there_is_room, 1, 1000)
{
    OPEN_POOL(.min_workers = 1, .max_workers = 1, .queue_limit = 1);
    model_explore();
    submit_item(0);
    submit_item(1);
    model_await(&items_run, 2);
}

/* Two places come free with one signal, and each waiter needs one. */
CHECK(every_submitter_wakes_when_there_is_room, 1, 1500)
{
    OPEN_POOL(.min_workers = 1, .max_workers = 1, .queue_limit = 2);
    filch_group *group;
    REQUIRE(filch_group_create(pool, &group) == 0);
    REQUIRE(filch_pool_pause(pool) == 0);
    for (int i = 2; i < 4; i++)
        REQUIRE(filch_group_submit(group, item_run, item_prepare(i)) == 0);
    int first = model_start(submit_item_in_thread, (void *)0);
    model_settle();
    model_explore();
    int second = model_start(submit_item_in_thread, (void *)1);
    filch_group_cancel(group);
    model_join(first);
    model_join(second);
}

CHECK(resume_against_submit_and_pause, 1, 1500)
{
    OPEN_FIXED_POOL(2);
    model_explore();
    submit_item(0);
    REQUIRE(filch_pool_pause(pool) == 0);
    model_start(submit_item_in_thread, (void *)1);
    REQUIRE(filch_pool_resume(pool) == 0);
    model_await(&items_run, 2);
}

CHECK(resize_against_submit, 1, 1500)
{
    OPEN_FIXED_POOL(2);
    model_explore();
    model_start(submit_item_in_thread, (void *)0);
    REQUIRE(filch_pool_resize(pool, 0, 1) == 0);
    submit_item(1);
    model_await(&items_run, 2);
}

static void submit_on_cue(void *unused)
{
    (void)unused;
    filch_group *group;
    REQUIRE(filch_group_create(pool, &group) == 0); /* which gets the thread a producer */
    model_await(&cue, 1);
    submit_item(1);
}

static void leave_a_false_backlog(void *unused)
{
    (void)unused;
    filch_future *future;
    REQUIRE(filch_async(pool, &future, item_result, item_prepare(0)) == 0);
    REQUIRE(filch_future_get(future, nullptr, FILCH_FOREVER) == 0);
    model_await(&items_run, 2);
}

CHECK(submit_against_a_new_permit_and_a_new_worker, 1, 2000)
{
    OPEN_POOL(.min_workers = 1, .max_workers = 1, .parallelism = 2);
    REQUIRE(filch_submit(pool, leave_a_false_backlog, nullptr) == 0);
    model_start(submit_on_cue, nullptr);
    model_settle();
    model_post(&cue);
    model_explore();
    REQUIRE(filch_pool_resize(pool, 2, 2) == 0);
    model_await(&items_run, 2);
}

static int written_in_pause;

static void read_what_the_pause_wrote(void *item)
{
    REQUIRE(written_in_pause == 1);
    item_run(item);
}

/* A worker that is still awake takes the task, and hears of the resume from the mode alone. */
CHECK(resume_publishes_what_was_written_in_the_pause, 1, 2000)
{
    OPEN_FIXED_POOL(1);
    model_explore();
    submit_item(0);
    REQUIRE(filch_pool_pause(pool) == 0);
    REQUIRE(filch_submit(pool, read_what_the_pause_wrote, item_prepare(1)) == 0);
    written_in_pause = 1;
    REQUIRE(filch_pool_resume(pool) == 0);
    model_await(&items_run, 2);
}
