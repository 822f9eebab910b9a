/* Cancelling and failing groups. */
#include "support/support.h"

static filch_pool *pool;
static filch_group *group;
static tally counts;
static atomic_int polling;

static void set_up(void)
{
    pool = POOL(.parallelism = 4);
    REQUIRE_OK(filch_group_create(pool, &group));
}

static void tear_down(void)
{
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void poll_until_cancelled(void *unused)
{
    (void)unused;
    REQUIRE(!filch_cancelled());
    polling++;
    WAIT_UNTIL(filch_cancelled());
}

TEST(cancelled_tasks_never_start_and_a_reset_makes_the_group_fresh)
{
    atomic_int plain_runs = 0;
    set_up();
    REQUIRE_OK(filch_pool_pause(pool));
    REQUIRE_OK(filch_group_submit(group, increment, &plain_runs));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = nullptr));
    REQUIRE_OK(filch_group_status(group));
    filch_group_cancel(group);
    REQUIRE_EQ(filch_group_status(group), -ECANCELED);
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group));
    REQUIRE_OK(filch_pool_resume(pool));
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), -ECANCELED);
    REQUIRE_EQ(counts.cancelled, 2);

    REQUIRE_OK(filch_group_reset(group));
    REQUIRE_OK(filch_group_status(group));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group));
    REQUIRE_OK(filch_group_wait(group, FILCH_FOREVER));
    tear_down();
    REQUIRE_TALLY(counts, 2, 2);
    REQUIRE_EQ(plain_runs, 0);
}

TEST(cancelling_reaches_delayed_tasks_and_futures_in_the_group)
{
    filch_future *future;
    set_up();
    filch_task_options later = {.group = group, .delay_ns = HOUR, .done = tally_done};
    REQUIRE_OK(filch_submit_with(pool, tally_run, &counts, &later));
    REQUIRE_OK(filch_async_with(pool, &future, tally_run_async, &counts, &later));
    REQUIRE_EQ(filch_group_wait(group, MILLISECOND), -ETIMEDOUT);
    filch_group_cancel(group);
    REQUIRE_OK(filch_submit_with(pool, tally_run, &counts, &later));
    REQUIRE_EQ(filch_group_wait(group, 20 * SECOND), -ECANCELED);
    REQUIRE_TALLY(counts, 0, 3);
    REQUIRE_EQ(filch_future_get(future, nullptr, FILCH_FOREVER), -ECANCELED);
    filch_future_release(future);
    tear_down();
}

static void poll_in_both_forks(void *unused)
{
    filch_join(poll_until_cancelled, unused, poll_until_cancelled, unused);
}

static void require_not_cancelled(void *unused)
{
    (void)unused;
    REQUIRE(!filch_cancelled());
}

TEST(running_task_and_its_stolen_fork_see_the_cancellation)
{
    set_up();
    REQUIRE_OK(filch_group_submit(group, poll_in_both_forks, nullptr));
    WAIT_UNTIL(polling == 2);
    filch_group_cancel(group);
    require_not_cancelled(nullptr);
    submit_many(pool, require_not_cancelled, nullptr, 100);
    settle(pool);
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), -ECANCELED);
    tear_down();
}

TEST(first_failure_is_returned_as_given)
{
    set_up();
    filch_group_fail(group, 0);
    REQUIRE_EQ(filch_group_status(group), -ECANCELED);
    filch_group_fail(group, 17);
    filch_group_fail(group, -EIO);
    filch_group_cancel(group);
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group));
    REQUIRE_EQ(filch_group_status(group), 17);
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), 17);
    REQUIRE_TALLY(counts, 0, 1);

    REQUIRE_OK(filch_group_reset(group));
    filch_group_fail(group, INT32_MIN);
    REQUIRE_EQ(filch_group_wait(group, 0), INT32_MIN);
    tear_down();
}

static void *require_failure(void *unused)
{
    REQUIRE_OK(pthread_setname_np(pthread_self(), "waiter"));
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), -EIO);
    return unused;
}

TEST(every_waiter_hears_of_a_failure)
{
    gate closed = GATE_CLOSED;
    pthread_t waiters[4];
    set_up();
    REQUIRE_OK(filch_group_submit(group, gate_pass, &closed));
    WAIT_UNTIL(closed.arrived == 1);
    filch_group_fail(group, -EIO);
    REQUIRE_EQ(filch_group_wait(group, 0), -ETIMEDOUT);
    for (int i = 0; i < 4; i++)
        waiters[i] = spawn_thread(require_failure, nullptr);
    WAIT_UNTIL(list_threads("waiter", nullptr) == 4);
    await_silence("waiter");
    gate_open(&closed);
    for (int i = 0; i < 4; i++)
        join_thread(waiters[i]);
    REQUIRE_EQ(filch_group_status(group), -EIO);
    tear_down();
}

static void nest_deeper(void *levels)
{
    filch_group *inner;
    filch_group *detached;
    REQUIRE_OK(filch_group_create(nullptr, &inner));
    REQUIRE_OK(
        filch_group_create_with(nullptr, &detached, &(filch_group_options){.detached = true}));
    int left = AS_INT(levels) - 1;
    REQUIRE_OK(
        filch_group_submit(inner, left ? nest_deeper : poll_until_cancelled, AS_POINTER(left)));
    REQUIRE_EQ(filch_group_wait(inner, FILCH_FOREVER), -ECANCELED);
    REQUIRE_OK(SUBMIT_TALLIED(nullptr, &counts, .group = inner));
    filch_group_destroy(inner);

    REQUIRE_OK(filch_group_submit(detached, require_not_cancelled, nullptr));
    REQUIRE_OK(filch_group_wait(detached, FILCH_FOREVER));
    filch_group_destroy(detached);
    REQUIRE(filch_cancelled());
}

TEST(cancelling_reaches_nested_groups_and_not_detached_ones)
{
    set_up();
    REQUIRE_OK(filch_group_submit(group, nest_deeper, AS_POINTER(20)));
    WAIT_UNTIL(polling == 1);
    filch_group_cancel(group);
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), -ECANCELED);
    REQUIRE_TALLY(counts, 0, 20);
    tear_down();
}

TEST(cancellation_goes_down_to_a_named_child_and_never_up)
{
    filch_group *child;
    set_up();
    REQUIRE_OK(filch_group_create_with(pool, &child, &(filch_group_options){.parent = group}));
    filch_group_fail(child, -EIO);
    REQUIRE_OK(filch_group_status(group));
    REQUIRE_EQ(filch_group_wait(child, 0), -EIO);
    REQUIRE_OK(filch_group_reset(child));

    REQUIRE_OK(filch_group_submit(child, poll_until_cancelled, nullptr));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = child, .delay_ns = HOUR));
    WAIT_UNTIL(polling == 1);
    REQUIRE_OK(filch_group_wait(group, 0));
    filch_group_cancel(group);
    /* The parent is reset, and even goes, before the child has looked. */
    REQUIRE_OK(filch_group_reset(group));
    filch_group_destroy(group);
    group = child;
    REQUIRE_EQ(filch_group_wait(child, 20 * SECOND), -ECANCELED);
    tear_down();
}

static void *cancel_soon(void *nanoseconds)
{
    compute_ns(AS_INT(nanoseconds));
    filch_group_cancel(group);
    return nullptr;
}

TEST(each_task_runs_or_is_cancelled_when_the_two_race)
{
    set_up();
    for (int round = 1; round <= 200; round++) {
        pthread_t canceller = spawn_thread(cancel_soon, AS_POINTER(round * 200));
        for (int i = 0; i < 100; i++)
            REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group, .delay_ns = i % 10 == 0));
        join_thread(canceller);
        REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), -ECANCELED);
        REQUIRE_TALLY(counts, counts.runs, 100 * round - counts.runs);
        REQUIRE_OK(filch_group_reset(group));
    }
    tear_down();
}

TEST(new_group_inherits_a_cancellation_that_its_parent_has_not_noticed_yet)
{
    filch_group *middle, *inner;
    set_up();
    REQUIRE_OK(filch_group_create_with(pool, &middle, &(filch_group_options){.parent = group}));
    filch_group_cancel(group);
    REQUIRE_OK(filch_group_reset(group));
    REQUIRE_OK(filch_group_create_with(pool, &inner, &(filch_group_options){.parent = middle}));
    REQUIRE_EQ(filch_group_status(inner), -ECANCELED);
    REQUIRE_EQ(filch_group_status(middle), -ECANCELED);
    filch_group_destroy(inner);
    filch_group_destroy(middle);
    tear_down();
}

/* A submission under a queue limit makes the group ask to hear of cancellations at once. */
static filch_group *make_limited_group(filch_group *parent)
{
    filch_group *made;
    REQUIRE_OK(filch_group_create_with(pool, &made,
                                       &(filch_group_options){.parent = parent, .queue_limit = 1}));
    return made;
}

static void make_group_and_poll(void *made)
{
    *(filch_group **)made = make_limited_group(nullptr);
    polling++;
    SPIN_UNTIL(filch_cancelled());
}

TEST(delayed_task_is_cancelled_though_its_groups_maker_ends_before_the_canceller_gets_there)
{
    static filch_group *siblings[SCALED(20000)];
    set_up();
    for (int round = 1; round <= 5; round++) {
        filch_group *inner;
        REQUIRE_OK(filch_group_submit(group, make_group_and_poll, &inner));
        WAIT_UNTIL(polling == round);
        REQUIRE_OK(filch_group_submit(inner, do_nothing, nullptr));
        REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = inner, .delay_ns = HOUR));
        /* The canceller comes to these first. */
        for (size_t i = 0; i < COUNT_OF(siblings); i++) {
            siblings[i] = make_limited_group(group);
            REQUIRE_OK(filch_group_submit(siblings[i], do_nothing, nullptr));
        }
        filch_group_cancel(group);
        REQUIRE_EQ(filch_group_wait(inner, 10 * SECOND), -ECANCELED);
        REQUIRE_TALLY(counts, 0, round);

        filch_group_destroy(inner);
        for (size_t i = 0; i < COUNT_OF(siblings); i++)
            filch_group_destroy(siblings[i]);
        REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), -ECANCELED);
        REQUIRE_OK(filch_group_reset(group));
    }
    tear_down();
}
