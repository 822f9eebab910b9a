/* Runs of tasks that a worker claims from a contended lane stay in order, and stay visible. */
#include "bare.h"
#include "scheduler/pick.h"

#include <stdlib.h>

enum { TASKS = 20000 };

static struct scheduler scheduler;
static struct worker *first, *second;
static bool taken[TASKS];

TEST(reader_finds_how_far_ahead_its_producer_is)
{
    bare_init(&scheduler, 2);
    struct lane_writer *writer = &producer_create(&scheduler)->writers[PRIORITY_NORMAL];
    struct lane_reader reader = {};
    struct entry entry = entry_of_function(free, nullptr);
    REQUIRE(lane_push(writer, &scheduler.blocks, entry));
    REQUIRE(lane_take(&reader, writer->lane, &scheduler.blocks, &entry, 1));
    for (uint32_t ahead = 0; ahead < 16; ahead++) {
        REQUIRE_EQ(lane_distance_to_end(&reader, 16), ahead);
        REQUIRE(lane_push(writer, &scheduler.blocks, entry));
    }
}

static void fill_a_lane(void)
{
    bare_init(&scheduler, 2);
    struct producer *producer = producer_create(&scheduler);
    first = bare_worker(&scheduler);
    second = bare_worker(&scheduler);
    for (uintptr_t number = 0; number < TASKS; number++)
        REQUIRE(lane_push(&producer->writers[PRIORITY_NORMAL], &scheduler.blocks,
                          entry_of_function(free, (void *)number)));
    notify_queued(&scheduler, producer);
}

/* Negative if there is none. */
static long take(struct worker *worker)
{
    struct work work;
    if (pick(worker, &work) != FOUND_ENTRY)
        return -1;
    uintptr_t number = (uintptr_t)work.entry.arg;
    REQUIRE(!taken[number]);
    taken[number] = true;
    return (long)number;
}

/* Takes turns until the first worker has just claimed a long run, and returns the run's start. */
static long contend_until_first_relays(void)
{
    for (;;) {
        REQUIRE_GE(take(second), 0);
        while (second->local.picker.is_relaying &&
               lane_has_work(&second->producer->lanes[PRIORITY_NORMAL]))
            take(second);
        while (lane_has_work(&first->producer->lanes[PRIORITY_NORMAL]))
            take(first);
        /* However slowly this test runs, the tasks count as tiny. */
        first->local.picker.run.claimed_at = FILCH_FOREVER;
        first->local.picker.run.length = 8;
        idle_end_monitoring(&scheduler.idle);
        long start = take(first);
        REQUIRE_GE(start, 0);
        if (first->local.picker.is_relaying)
            return start;
    }
}

TEST(relayed_run_is_finished_in_order_before_anything_later)
{
    fill_a_lane();
    long number = contend_until_first_relays();
    REQUIRE(lane_has_work(&first->producer->lanes[PRIORITY_NORMAL]));
    while (lane_has_work(&first->producer->lanes[PRIORITY_NORMAL]))
        REQUIRE_EQ(take(first), ++number);
}

TEST(relayed_run_notifies_and_others_can_take_it)
{
    fill_a_lane();
    contend_until_first_relays();
    /* With no permits, a notification leaves this mark. */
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
