/* Runs of tasks that a worker claims from a contended lane stay in order, and stay visible. */
#include "scheduler/pick.h"
#include "support/test.h"

#include <stdlib.h>

enum { TASKS = 20000 };

static struct scheduler scheduler;
static struct worker *first, *second;
static bool taken[TASKS];

static struct worker *add_worker(void)
{
    struct worker *worker = worker_create(&scheduler, port_create(&scheduler, &scheduler), false);
    REQUIRE(worker);
    return worker;
}

static void fill_a_lane(void)
{
    REQUIRE_OK(scheduler_init(&scheduler, &(struct scheduler_options){.cpus = 2}));
    struct port *producer = port_create(&scheduler, &scheduler);
    first = add_worker();
    second = add_worker();
    for (uintptr_t number = 0; number < TASKS; number++)
        REQUIRE(lane_push(&producer->writers[RANK_NORMAL], &scheduler.reclaim,
                          entry_of_function(free, (void *)number)));
}

/* Negative if there is none. */
static long take(struct worker *worker)
{
    struct entry task;
    if (!pick(worker, &task))
        return -1;
    REQUIRE(!taken[(uintptr_t)task.arg]);
    taken[(uintptr_t)task.arg] = true;
    return (long)(uintptr_t)task.arg;
}

/* Takes turns until the first worker has just claimed a long run, and returns the run's start. */
static long contend_until_first_relays(void)
{
    for (;;) {
        REQUIRE_GE(take(second), 0);
        while (second->picker.relaying && lane_has_work(&second->port->lanes[RANK_NORMAL]))
            take(second);
        while (lane_has_work(&first->port->lanes[RANK_NORMAL]))
            take(first);
        /* However slowly this test runs, the tasks count as tiny. */
        first->picker.run_claimed_at = FILCH_FOREVER;
        first->picker.run_length = 8;
        idle_end_watch(&scheduler.idle);
        long start = take(first);
        REQUIRE_GE(start, 0);
        if (first->picker.relaying)
            return start;
    }
}

TEST(relayed_run_is_finished_in_order_before_anything_later)
{
    fill_a_lane();
    long number = contend_until_first_relays();
    REQUIRE(lane_has_work(&first->port->lanes[RANK_NORMAL]));
    while (lane_has_work(&first->port->lanes[RANK_NORMAL]))
        REQUIRE_EQ(take(first), ++number);
}

TEST(relayed_run_is_announced_and_others_can_take_it)
{
    fill_a_lane();
    contend_until_first_relays();
    /* With no slots, an announcement leaves this mark. */
    REQUIRE(idle_read(&scheduler.idle) & IDLE_BACKLOG);
    while (take(second) >= 0)
        continue;
    for (size_t number = 0; number < TASKS; number++)
        REQUIRE(taken[number]);
}

TEST(runs_go_on_past_the_end_of_the_relays_segment)
{
    fill_a_lane();
    for (int run = 0; run < 200; run++)
        contend_until_first_relays();
}
