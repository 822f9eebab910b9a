/* A frozen producer, consumer, owner or thief keeps from the others no task but the one in hand. */
#include "frozen.h"
#include "queues.h"

static void push_and_pop(void *unused)
{
    (void)unused;
    push_items(2, 3);
    struct entry task;
    if (deque_pop(&deque, &task))
        run_task(task);
}

CHECK(thief_passes_a_frozen_owner, 2, 0)
{
    open_blocks();
    push_items(0, 2);
    int owner = start_victim(push_and_pop, nullptr);
    while (steal_once() != STEAL_EMPTY)
        continue;
    model_await(&items_run, 2);
    thaw_and_join(owner);
    pop_all();
    require_items_ran(3);
}

CHECK(owner_and_thief_pass_a_frozen_thief, 2, 0)
{
    open_blocks();
    push_items(0, 2);
    int thief = start_victim(steal_twice, nullptr);
    push_items(2, 5);
    model_join(model_start(steal_twice, nullptr));
    pop_all();
    deque_shrink(&deque, &blocks);
    model_await(&items_run, 4);
    thaw_and_join(thief);
    require_items_ran(5);
}

static void write_four(void *unused)
{
    (void)unused;
    struct lane_writer writer = {.lane = &lane};
    write_items(&writer, 4, 8);
}

CHECK(fifo_lane_passes_a_frozen_producer, 1, 1000)
{
    open_blocks();
    REQUIRE(lane_init_shared(&lane, &blocks));
    int producer = start_victim(write_four, nullptr);
    struct lane_writer writer = {.lane = &lane};
    write_items(&writer, 0, 4);
    drain_lane(nullptr);
    require_items_ran(4);
    thaw_and_join(producer);
    drain_lane(nullptr);
    require_items_ran(8);
}

CHECK(lane_passes_a_frozen_consumer, 1, 1000)
{
    open_blocks();
    if (model_any(2))
        REQUIRE(lane_init_shared(&lane, &blocks));
    struct lane_writer writer = {.lane = &lane};
    write_items(&writer, 0, 3);
    int consumer = start_victim(drain_lane, nullptr);
    write_items(&writer, 3, 6);
    drain_lane(nullptr);
    model_await(&items_run, 6);
    thaw_and_join(consumer);
    require_items_ran(6);
}
