/* Timers against the manager's sleep, cancellation and shutdown. */
#include "pools.h"

static filch_timer *timer;
static unsigned endings;

static void note_ending(void *arg, int status)
{
    (void)arg;
    REQUIRE(status == -ECANCELED);
    REQUIRE(items[0].runs <= 1);
    endings++;
}

CHECK(timer_against_the_managers_sleep, 1, 1000)
{
    OPEN_FIXED_POOL(1);
    model_explore();
    for (int i = 0; i < 2; i++) {
        REQUIRE(filch_timer_start(pool, nullptr, item_run, item_prepare(i), MICROSECOND, 0) == 0);
        model_await(&items_run, (unsigned)i + 1);
    }
}

static void cancel_group(void *group)
{
    filch_group_cancel(group);
}

/* The task is never due, so only a recall can end the wait. */
CHECK(delayed_task_against_its_groups_cancellation, 1, 2000)
{
    OPEN_FIXED_POOL(1);
    filch_group *group;
    REQUIRE(filch_group_create(pool, &group) == 0);
    model_explore();
    model_start(cancel_group, group);
    filch_task_options options = {.group = group, .delay_ns = FILCH_FOREVER, .done = note_ending};
    REQUIRE(filch_submit_with(pool, item_run, item_prepare(0), &options) == 0);
    REQUIRE(filch_group_wait(group, FILCH_FOREVER) == -ECANCELED);
    REQUIRE(endings == 1);
}

CHECK(group_is_cancelled_while_the_manager_is_awake, 1, 1000)
{
    OPEN_FIXED_POOL(1);
    filch_group *group;
    REQUIRE(filch_group_create(pool, &group) == 0);
    filch_task_options options = {.group = group, .delay_ns = FILCH_FOREVER};
    REQUIRE(filch_submit_with(pool, item_run, item_prepare(0), &options) == 0);
    REQUIRE(filch_pool_resize(pool, 1, 1) == 0);
    model_settle();
    REQUIRE(filch_pool_resize(pool, 1, 1) == 0); /* which wakes the manager */
    model_explore();
    filch_group_cancel(group);
    REQUIRE(filch_group_wait(group, FILCH_FOREVER) == -ECANCELED);
}

static void tick(void *unused)
{
    (void)unused;
    items[0].runs++;
    model_post(&items_run);
}

/* The second run is never due. */
static void start_periodic(void)
{
    filch_task_options options = {.done = note_ending};
    REQUIRE(filch_timer_start_with(pool, &timer, tick, nullptr, 0, FILCH_FOREVER, &options) == 0);
}

CHECK(periodic_timer_against_cancel, 1, 2000)
{
    OPEN_FIXED_POOL(1);
    model_explore();
    start_periodic();
    model_await(&items_run, model_any(2));
    filch_timer_cancel(timer);
    REQUIRE(filch_timer_wait(timer, FILCH_FOREVER) == -ECANCELED);
    REQUIRE(endings == 1);
    filch_timer_release(timer);
    close_pool();
}

static void wake_the_manager_and_tick(void *unused)
{
    model_settle();
    REQUIRE(filch_pool_resize(pool, 1, 1) == 0);
    tick(unused);
    model_explore();
}

CHECK(periodic_timer_is_cancelled_as_it_goes_back_to_the_manager, 1, 4000)
{
    OPEN_FIXED_POOL(1);
    REQUIRE(filch_timer_start(pool, &timer, wake_the_manager_and_tick, nullptr, 0, FILCH_FOREVER) ==
            0);
    model_await(&items_run, 1);
    filch_timer_cancel(timer);
    REQUIRE(filch_timer_wait(timer, FILCH_FOREVER) == -ECANCELED);
}

CHECK(periodic_timer_against_shutdown, 1, 2000)
{
    OPEN_FIXED_POOL(1);
    model_explore();
    start_periodic();
    model_await(&items_run, model_any(2));
    REQUIRE(filch_pool_shutdown(pool, FILCH_DRAIN, FILCH_FOREVER) == 0);
    REQUIRE(endings == 1);
}

static void cancel_timer(void *unused)
{
    (void)unused;
    filch_timer_cancel(timer);
}

CHECK(shutdown_waits_for_a_cancel_under_way, 1, 1000)
{
    OPEN_FIXED_POOL(1);
    start_periodic();
    model_await(&items_run, 1);
    model_settle();
    model_explore();
    model_start(cancel_timer, nullptr);
    model_yield();
    REQUIRE(filch_pool_shutdown(pool, FILCH_DRAIN, FILCH_FOREVER) == 0);
    REQUIRE(endings == 1);
}

static void start_periodic_in_task(void *unused)
{
    filch_task_options options = {.done = note_ending};
    REQUIRE(filch_timer_start_with(pool, nullptr, item_run, item_prepare(0), FILCH_FOREVER,
                                   FILCH_FOREVER, &options) == 0);
    (void)unused;
}

CHECK(drain_against_a_task_that_starts_a_periodic_timer, 1, 3000)
{
    OPEN_FIXED_POOL(1);
    model_explore();
    REQUIRE(filch_submit(pool, start_periodic_in_task, nullptr) == 0);
    REQUIRE(filch_pool_shutdown(pool, FILCH_DRAIN, FILCH_FOREVER) == 0);
    REQUIRE(endings == 1);
}

static void reset_once_empty(void *group)
{
    REQUIRE(filch_group_wait(group, FILCH_FOREVER) == -ECANCELED);
    filch_group_reset(group);
}

/* The manager may give up the delay just before the group is reset. */
CHECK(delayed_task_is_never_early_when_its_group_is_reset, 1, 2000)
{
    OPEN_FIXED_POOL(1);
    filch_group *group;
    REQUIRE(filch_group_create(pool, &group) == 0);
    filch_group_cancel(group);
    model_explore();
    int waiter = model_start(reset_once_empty, group);
    filch_task_options options = {.group = group, .delay_ns = FILCH_FOREVER};
    REQUIRE(filch_submit_with(pool, item_run, item_prepare(0), &options) == 0);
    model_join(waiter);
    model_settle();
    REQUIRE(items[0].runs == 0);
}
