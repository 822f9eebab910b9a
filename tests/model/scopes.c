/* A group's cancellation, reset, deadline and closing, against each other and its nested groups. */
#include "pools.h"

static filch_group *group, *nested;
static int reason;

static void open_group(filch_group **made, filch_group_options options)
{
    REQUIRE(filch_group_create_with(pool, made, &options) == 0);
}

static void cancel(void *cancelled)
{
    reason = 1;
    filch_group_cancel(cancelled);
}

static void reset_once_cancelled(void *unused)
{
    (void)unused;
    while (!filch_group_status(group))
        cpu_relax();
    REQUIRE(filch_group_reset(group) == 0);
}

/* The nested group may first look before, between or after the two. */
CHECK(nested_group_stays_cancelled_when_its_parent_is_reset, 2, 1000)
{
    OPEN_FIXED_POOL(1);
    open_group(&group, (filch_group_options){});
    open_group(&nested, (filch_group_options){.parent = group});
    model_explore();
    model_start(cancel, group);
    int resetter = model_start(reset_once_cancelled, nullptr);
    REQUIRE(!filch_group_status(nested) || reason);
    model_join(resetter);
    REQUIRE(filch_group_status(nested) == -ECANCELED && reason);
    REQUIRE(filch_group_status(group) == 0);
}

CHECK(reset_against_a_cancellation_leaves_the_queue_limit_in_force, 2, 1000)
{
    OPEN_POOL(.max_workers = 1, .queue_limit = 1);
    open_group(&group, (filch_group_options){});
    REQUIRE(filch_pool_pause(pool) == 0);
    model_explore();
    int canceller = model_start(cancel, group);
    reset_once_cancelled(nullptr);
    model_join(canceller);
    filch_task_options options = {.group = group, .no_wait = true};
    REQUIRE(filch_submit_with(pool, item_run, item_prepare(0), &options) == 0);
    REQUIRE(filch_submit_with(pool, item_run, item_prepare(1), &options) == -EAGAIN);
}

static void reset(void *unused)
{
    (void)unused;
    REQUIRE(filch_group_reset(nested) == 0);
}

CHECK(reset_hides_no_cancellation_of_the_parent, 2, 1000)
{
    OPEN_FIXED_POOL(1);
    open_group(&group, (filch_group_options){});
    open_group(&nested, (filch_group_options){.parent = group});
    filch_group_cancel(nested);
    model_explore();
    int resetter = model_start(reset, nullptr);
    filch_group_cancel(group);
    model_join(resetter);
    REQUIRE(filch_group_status(nested) == -ECANCELED);
}

static void ask_and_destroy(void *unused)
{
    (void)unused;
    REQUIRE(filch_group_status(nested) == -ECANCELED);
    filch_group_destroy(nested);
}

static void hand_nested_to_a_thread(void *asker)
{
    open_group(&nested, (filch_group_options){});
    cancel(group);
    model_explore();
    *(int *)asker = model_start(ask_and_destroy, nullptr);
}

/* The link between the two is cut as the task ends, while the other thread walks across it. */
CHECK(group_outlives_the_task_that_made_it, 1, 1500)
{
    static int asker;
    OPEN_FIXED_POOL(1);
    open_group(&group, (filch_group_options){});
    REQUIRE(filch_group_submit(group, hand_nested_to_a_thread, &asker) == 0);
    filch_group_destroy(group);
    model_join(asker);
    close_pool();
}

static void make_nested_and_meet(void *item)
{
    filch_group *own;
    open_group(&own, (filch_group_options){});
    REQUIRE(filch_group_status(own) == 0);
    filch_group_destroy(own);
    item_run(item);
    model_await(&items_run, 2);
}

static void run_in_a_frame(void *item)
{
    filch_run(pool, make_nested_and_meet, item);
}

static void fork_two_makers(void *unused)
{
    (void)unused;
    model_explore();
    filch_join(run_in_a_frame, item_prepare(0), make_nested_and_meet, item_prepare(1));
}

CHECK(two_forks_of_a_task_share_one_link, 1, 1000)
{
    OPEN_FIXED_POOL(2);
    open_group(&group, (filch_group_options){});
    REQUIRE(filch_group_submit(group, fork_two_makers, nullptr) == 0);
    filch_group_destroy(group);
    close_pool();
}

static void ask_and_let_go(void *unused)
{
    (void)unused;
    REQUIRE(filch_group_status(nested) == 0);
    filch_group_destroy(nested);
}

static void let_go_of_the_parent(void *unused)
{
    open_group(&group, (filch_group_options){});
    open_group(&nested, (filch_group_options){.parent = group});
    model_start(ask_and_let_go, unused);
    model_explore();
    filch_group_destroy(group);
    model_post(&items_run);
}

/* A worker writes into a record as it frees it. */
CHECK(parent_is_freed_by_its_last_holder, 1, 1000)
{
    OPEN_FIXED_POOL(1);
    REQUIRE(filch_submit(pool, let_go_of_the_parent, nullptr) == 0);
    model_await(&items_run, 1);
    model_settle();
}

static void end_attachment(filch_impl_attachment *attachment, int status)
{
    (void)attachment, (void)status;
}

static void attach(void *offered)
{
    *(filch_impl_attachment *)offered = (filch_impl_attachment){end_attachment};
    REQUIRE(filch_impl_v2_attach(group, offered)->end == end_attachment);
}

CHECK(group_takes_one_of_two_attachments, 2, 0)
{
    static filch_impl_attachment attachments[2];
    OPEN_FIXED_POOL(1);
    open_group(&group, (filch_group_options){});
    int other = model_start(attach, &attachments[0]);
    model_explore();
    attach(&attachments[1]);
    model_join(other);
    REQUIRE(filch_impl_v2_attach(group, nullptr));
}

/* The task is never due, and the manager subscribes its group to the parent. */
CHECK(delayed_task_hears_that_an_outer_group_is_cancelled, 1, 1000)
{
    OPEN_FIXED_POOL(1);
    open_group(&group, (filch_group_options){});
    open_group(&nested, (filch_group_options){.parent = group});
    model_explore();
    filch_task_options options = {.group = nested, .delay_ns = FILCH_FOREVER};
    REQUIRE(filch_submit_with(pool, item_run, item_prepare(0), &options) == 0);
    int canceller = model_start(cancel, group);
    REQUIRE(filch_group_wait(nested, FILCH_FOREVER) == -ECANCELED);
    filch_group_destroy(nested);
    model_join(canceller);
    filch_group_destroy(group);
    close_pool();
}

/* The first canceller may come to the list of subscribers only after the reset. */
CHECK(delayed_task_hears_of_a_cancellation_that_follows_a_reset, 1, 1000)
{
    OPEN_FIXED_POOL(1);
    open_group(&group, (filch_group_options){});
    model_explore();
    int canceller = model_start(cancel, group);
    reset_once_cancelled(nullptr);
    open_group(&nested, (filch_group_options){.parent = group, .queue_limit = 1});
    REQUIRE(filch_group_submit(nested, item_run, item_prepare(0)) == 0);
    model_join(canceller);
    filch_task_options options = {.group = nested, .delay_ns = FILCH_FOREVER};
    REQUIRE(filch_submit_with(pool, item_run, item_prepare(1), &options) == 0);
    model_settle();
    filch_group_cancel(group);
    REQUIRE(filch_group_wait(nested, FILCH_FOREVER) == -ECANCELED);
}

static void run_and_fail(void *item)
{
    item_run(item);
    filch_group_fail(group, -EIO);
}

CHECK(group_is_closed_as_its_last_task_ends, 1, 1000)
{
    OPEN_FIXED_POOL(1);
    open_group(&group, (filch_group_options){});
    model_explore();
    REQUIRE(filch_group_submit(group, run_and_fail, item_prepare(0)) == 0);
    filch_future *emptied;
    REQUIRE(filch_group_close(group, &emptied) == 0);
    REQUIRE(filch_future_get(emptied, nullptr, FILCH_FOREVER) == -EIO);
    require_items_ran(1);
    filch_future_release(emptied);
    close_pool();
}

CHECK(group_is_closed_as_its_deadline_comes, 1, 1000)
{
    OPEN_FIXED_POOL(1);
    model_explore();
    open_group(&group, (filch_group_options){.timeout_ns = 1});
    REQUIRE(filch_group_submit(group, item_run, item_prepare(0)) == 0);
    filch_future *emptied;
    REQUIRE(filch_group_close(group, &emptied) == 0);
    int status = filch_future_get(emptied, nullptr, FILCH_FOREVER);
    REQUIRE(status ? status == -FILCH_EEXPIRED : items[0].runs == 1);
    filch_future_release(emptied);
    close_pool();
}

static void submit_to(void *target)
{
    REQUIRE(filch_group_submit(target, item_run, item_prepare(1)) == 0);
}

/* The pool is paused, so nothing but the cancellation can end the wait for room. */
CHECK(cancellation_ends_a_wait_for_room, 1, 1000)
{
    bool pool_has_the_limit = model_any(2);
    OPEN_POOL(.min_workers = 1, .max_workers = 1, .queue_limit = pool_has_the_limit);
    open_group(&group, (filch_group_options){});
    open_group(&nested, (filch_group_options){.parent = group, .queue_limit = !pool_has_the_limit});
    REQUIRE(filch_pool_pause(pool) == 0);
    if (pool_has_the_limit)
        submit_item(0);
    else
        REQUIRE(filch_group_submit(nested, item_run, item_prepare(0)) == 0);
    model_explore();
    int submitter = model_start(submit_to, nested);
    filch_group_cancel(model_any(2) ? group : nested);
    model_join(submitter);
}

static void submit_briefly(void *unused)
{
    filch_task_options options = {.wait_ns = MILLISECOND, .group = group};
    REQUIRE(filch_submit_with(pool, await_items, unused, &options) != -ESHUTDOWN);
}

/* Each place wakes one waiter, and the one that it wakes may be giving up. */
CHECK(room_passes_from_a_submitter_that_gives_up_to_the_next, 1, 1000)
{
    OPEN_POOL(.min_workers = 1, .max_workers = 1, .queue_limit = 1);
    open_group(&group, (filch_group_options){});
    REQUIRE(filch_pool_pause(pool) == 0);
    submit_item(0);
    model_start(submit_briefly, nullptr);
    model_settle();
    model_start(submit_item_in_thread, (void *)1);
    model_settle();
    REQUIRE(filch_pool_resume(pool) == 0);
    model_explore();
    filch_group_cancel(group);
    model_await(&items_run, 2);
}

static void ask(void *unused)
{
    (void)unused;
    filch_group_status(nested);
}

static void make_nested_and_start_asker(void *asker)
{
    filch_group *unrelated;
    open_group(&nested, (filch_group_options){});
    /* After any cancellation, the next to ask has to walk. */
    open_group(&unrelated, (filch_group_options){.detached = true});
    filch_group_cancel(unrelated);
    filch_group_destroy(unrelated);
    model_explore();
    *(int *)asker = model_start(ask, nullptr);
}

/* The asker may be held up on the link, or beyond it. */
CHECK(cancellation_does_not_reach_a_group_whose_maker_has_ended, 2, 1500)
{
    static int asker;
    OPEN_FIXED_POOL(1);
    open_group(&group, (filch_group_options){});
    REQUIRE(filch_group_submit(group, make_nested_and_start_asker, &asker) == 0);
    REQUIRE(filch_group_wait(group, FILCH_FOREVER) == 0);
    filch_group_cancel(group);
    REQUIRE(filch_group_status(nested) == 0);
    model_join(asker);
    REQUIRE(filch_group_status(nested) == 0);
}

static void make_nested_with_a_delayed_task(void *canceller)
{
    open_group(&nested, (filch_group_options){});
    filch_task_options options = {.group = nested, .delay_ns = FILCH_FOREVER};
    REQUIRE(filch_submit_with(pool, item_run, item_prepare(0), &options) == 0);
    model_settle();
    model_explore();
    *(int *)canceller = model_start(cancel, group);
}

/* Either may come first, but a group that is cancelled must not keep its delayed task. */
CHECK(link_is_cut_as_its_group_is_cancelled, 2, 3000)
{
    static int canceller;
    OPEN_FIXED_POOL(1);
    open_group(&group, (filch_group_options){});
    REQUIRE(filch_group_submit(group, make_nested_with_a_delayed_task, &canceller) == 0);
    filch_group_wait(group, FILCH_FOREVER);
    model_join(canceller);
    if (filch_group_status(nested))
        REQUIRE(filch_group_wait(nested, FILCH_FOREVER) == -ECANCELED);
}
