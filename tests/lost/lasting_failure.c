/* A group's cancellation or failure lasts until it is reset, and reaches nothing else. */
#include "parallel/every_algorithm.h"
#include "task/every_wait.h"

static filch_group *group;
static tally counts;
static int expected;

static void poll_status(void *unused)
{
    (void)unused;
    REQUIRE_EQ(filch_group_status(group), expected);
}

static void poll_by_waiting(void *unused)
{
    (void)unused;
    WAIT_UNTIL(filch_group_wait(group, 0) == expected);
}

static void *wait_for_group(void *unused)
{
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), expected);
    return unused;
}

static void wait_in_a_thread(void *unused)
{
    join_thread(spawn_thread(wait_for_group, unused));
}

static void wait_in_a_task(void *unused)
{
    take(async(nullptr, wait_for_group, unused));
}

static void run_a_loop_with_it(void *unused)
{
    job work = {.by = BY_LOOP, .count = 10, .step = do_nothing, .arg = unused, .group = group};
    REQUIRE_EQ(job_run(&work), expected);
}

static const filch_fn onlookers[] = {poll_status, poll_by_waiting, wait_in_a_thread, wait_in_a_task,
                                     run_a_loop_with_it};

TEST_EACH(submitter_hears_of_skipped_work_whoever_looked_first, variant, 2 * COUNT_OF(onlookers))
{
    group = group_of(nullptr);
    expected = variant % 2 ? -EIO : -ECANCELED;
    filch_group_fail(group, variant % 2 ? -EIO : 0);
    for (int round = 1; round <= 3; round++) {
        REQUIRE_OK(SUBMIT_TALLIED(nullptr, &counts, .group = group));
        onlookers[variant / 2](nullptr);
        wait_for_group(nullptr);
        REQUIRE_TALLY(counts, 0, round);
    }
    filch_group_destroy(group);
}

TEST(only_an_empty_group_can_be_reset)
{
    gate closed = GATE_CLOSED;
    group = group_of(nullptr);
    REQUIRE_EQ(filch_group_reset(nullptr), -EINVAL);
    REQUIRE_OK(filch_group_reset(group));
    REQUIRE_OK(filch_group_submit(group, gate_pass, &closed));
    WAIT_UNTIL(closed.arrived == 1);
    filch_group_fail(group, -EIO);
    REQUIRE_EQ(filch_group_reset(group), -EBUSY);
    gate_open(&closed);
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), -EIO);

    REQUIRE_OK(filch_group_reset(group));
    REQUIRE_OK(SUBMIT_TALLIED(nullptr, &counts, .group = group));
    REQUIRE_OK(filch_group_wait(group, FILCH_FOREVER));
    REQUIRE_TALLY(counts, 1, 0);
    filch_group_destroy(group);
}

TEST(reset_does_not_escape_a_parent_that_is_still_cancelled)
{
    filch_group *parent = group_of(nullptr);
    REQUIRE_OK(filch_group_create_with(nullptr, &group, &(filch_group_options){.parent = parent}));
    filch_group_cancel(parent);
    REQUIRE_OK(filch_group_reset(group));
    REQUIRE_EQ(filch_group_status(group), -ECANCELED);
    REQUIRE_OK(filch_group_reset(parent));
    REQUIRE_OK(filch_group_reset(group));
    REQUIRE_OK(filch_group_status(group));
    filch_group_destroy(group);
    filch_group_destroy(parent);
}

static void fail_as_timed_out(void *unused)
{
    (void)unused;
    filch_group_fail(group, -ETIMEDOUT);
}

TEST(failure_of_a_group_never_looks_like_a_waits_timeout)
{
    group = group_of(nullptr);
    expected = -FILCH_EEXPIRED;
    REQUIRE(FILCH_EEXPIRED != ETIMEDOUT);
    REQUIRE_OK(filch_group_submit(group, fail_as_timed_out, nullptr));
    REQUIRE_EQ(filch_group_wait(group, LONG_ENOUGH), expected);
    for (size_t i = 0; i < COUNT_OF(onlookers); i++)
        onlookers[i](nullptr);
    filch_group_destroy(group);
}

static void *give_status(void *unused, void *result, int status)
{
    (void)unused, (void)result;
    return AS_POINTER(status);
}

TEST(failure_of_a_promise_never_looks_like_a_waits_timeout)
{
    filch_future *all;
    pledge reply = make_pledge(nullptr);
    REQUIRE_OK(filch_future_all(nullptr, &all, &reply.future, 1));
    REQUIRE_OK(filch_promise_fail(reply.promise, -ETIMEDOUT));
    REQUIRE_EQ(filch_future_get(reply.future, nullptr, 0), -FILCH_EEXPIRED);
    REQUIRE_EQ(take_error(all), -FILCH_EEXPIRED);
    REQUIRE_EQ(take(then(reply.future, give_status, nullptr)), -FILCH_EEXPIRED);
    filch_promise_release(reply.promise);
}

static void make_lasting_group(void *unused)
{
    (void)unused;
    group = group_of(nullptr);
}

static void make_it_in_a_fork(void *unused)
{
    filch_join(do_nothing, unused, make_lasting_group, unused);
}

static void make_it_in_a_subgroup(void *unused)
{
    start_and_await(FOR_GROUP, nullptr, make_lasting_group, unused, FILCH_FOREVER);
}

static void make_it_in_a_loop(void *request)
{
    job_complete(&(job){.by = BY_LOOP, .count = 1, .step = make_lasting_group, .group = request});
}

static void require_group_to_work(void)
{
    REQUIRE_OK(SUBMIT_TALLIED(nullptr, &counts, .group = group));
    REQUIRE_OK(filch_group_wait(group, FILCH_FOREVER));
    REQUIRE_TALLY(counts, 1, 0);
    filch_group_destroy(group);
}

static const filch_fn makers[] = {make_lasting_group, make_it_in_a_fork, make_it_in_a_subgroup,
                                  make_it_in_a_loop};

TEST_EACH(group_that_outlives_its_makers_task_is_not_cancelled_with_it, i, COUNT_OF(makers))
{
    filch_group *request = group_of(nullptr);
    REQUIRE_OK(filch_group_submit(request, makers[i], request));
    REQUIRE_OK(filch_group_wait(request, FILCH_FOREVER));
    filch_group_cancel(request);
    require_group_to_work();
    filch_group_destroy(request);
}

static void make_it_and_cancel(void *request)
{
    make_lasting_group(nullptr);
    filch_group_cancel(request);
    REQUIRE_EQ(filch_group_status(group), -ECANCELED);
}

TEST(group_that_was_cancelled_with_its_makers_task_can_be_reset_after_it)
{
    filch_group *request = group_of(nullptr);
    REQUIRE_OK(filch_group_submit(request, make_it_and_cancel, request));
    REQUIRE_EQ(filch_group_wait(request, FILCH_FOREVER), -ECANCELED);
    REQUIRE_EQ(filch_group_status(group), -ECANCELED);
    REQUIRE_OK(filch_group_reset(group));
    require_group_to_work();
    filch_group_destroy(request);
}

static void await_group_in_another_pool(void *another)
{
    filch_group *inner = group_of(another);
    REQUIRE_OK(SUBMIT_TALLIED(another, &counts, .group = inner, .delay_ns = HOUR));
    REQUIRE_OK(filch_group_submit(inner, fail_as_timed_out, nullptr));
    REQUIRE_EQ(filch_group_wait(inner, FILCH_FOREVER), -ECANCELED);
    filch_group_destroy(inner);
}

TEST(group_made_in_another_pool_is_cancelled_with_its_makers_task)
{
    filch_pool *another = POOL(0);
    group = group_of(nullptr);
    REQUIRE_OK(filch_group_submit(group, await_group_in_another_pool, another));
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), -FILCH_EEXPIRED);
    REQUIRE_TALLY(counts, 0, 1);
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(another));
}
