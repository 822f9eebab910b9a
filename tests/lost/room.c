/* Cancelled tasks give back their room under `queue_limit` at once, not when their turn comes. */
#include "parallel/common.h"
#include "task/every_wait.h"

enum { ROOM = 16 };

static filch_pool *pool;
static filch_group *parent, *group;
static filch_future *futures[ROOM];
static gate slow_task = GATE_CLOSED;
static tally stuck, others;

/* What keeps the group's tasks from starting. */
typedef enum { ITS_LIMIT, BUSY_WORKERS, A_PAUSE, OBSTACLES } obstacle;

static void fill_the_queue(obstacle behind)
{
    pool = POOL(.queue_limit = ROOM, .max_workers = behind == BUSY_WORKERS ? 2 : 0);
    parent = group_of(pool);
    filch_group_options options = {.limit = behind == ITS_LIMIT, .parent = parent};
    REQUIRE_OK(filch_group_create_with(pool, &group, &options));
    REQUIRE_OK(filch_group_submit(group, gate_pass, &slow_task));
    WAIT_UNTIL(slow_task.arrived == 1);
    if (behind == BUSY_WORKERS)
        occupy(pool, &slow_task, 1);
    if (behind == A_PAUSE)
        REQUIRE_OK(filch_pool_pause(pool));
    for (int i = 0; i < ROOM; i++)
        REQUIRE_OK(filch_async_with(pool, &futures[i], tally_run_async, &stuck,
                                    &(filch_task_options){.group = group, .done = tally_done}));
    REQUIRE_EQ(SUBMIT_TALLIED(pool, &others, .no_wait = true), -EAGAIN);
}

static void finish(int other_tasks)
{
    gate_open(&slow_task);
    REQUIRE_OK(filch_pool_destroy(pool));
    for (int i = 0; i < ROOM; i++)
        REQUIRE_EQ(take_error(futures[i]), -ECANCELED);
    filch_group_destroy(group);
    filch_group_destroy(parent);
    REQUIRE_TALLY(stuck, 0, ROOM);
    REQUIRE_TALLY(others, other_tasks, 0);
}

typedef enum { THE_GROUP, BY_FAILING, ITS_PARENT, EACH_FUTURE, CANCELLATIONS } cancellation;

static void cancel(cancellation what)
{
    if (what == EACH_FUTURE)
        for (int i = 0; i < ROOM; i++)
            REQUIRE_OK(filch_future_cancel(futures[i]));
    else if (what == BY_FAILING)
        filch_group_fail(group, -EIO);
    else
        filch_group_cancel(what == ITS_PARENT ? parent : group);
}

TEST_EACH(cancelling_makes_room_at_once, variant, OBSTACLES *CANCELLATIONS)
{
    fill_the_queue((obstacle)(variant / CANCELLATIONS));
    cancel((cancellation)(variant % CANCELLATIONS));
    for (int i = 0; i < ROOM; i++)
        REQUIRE_OK(SUBMIT_TALLIED(pool, &others, .no_wait = true));
    finish(ROOM);
}

static void *submit_when_there_is_room(void *unused)
{
    REQUIRE_OK(SUBMIT_TALLIED(pool, &others, .wait_ns = LONG_ENOUGH));
    return unused;
}

TEST_EACH(cancelling_wakes_every_submitter_that_now_fits, behind, OBSTACLES)
{
    pthread_t submitters[4];
    fill_the_queue((obstacle)behind);
    for (size_t i = 0; i < COUNT_OF(submitters); i++)
        submitters[i] = spawn_thread(submit_when_there_is_room, nullptr);
    sleep_ns(5 * MILLISECOND);
    cancel(THE_GROUP);
    for (size_t i = 0; i < COUNT_OF(submitters); i++)
        join_thread(submitters[i]);
    finish(COUNT_OF(submitters));
}
