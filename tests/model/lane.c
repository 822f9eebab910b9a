/* Lanes hand each task to one taker, in order. A segment has two cells. */
#include "queues.h"

static void close_lane(void)
{
    lane_destroy(&lane, &blocks);
    blocks_destroy(&blocks);
    REQUIRE(model_bytes_in_use() == 0);
}

static void drain_and_sweep(void *unused)
{
    drain_lane(unused);
    sweep(unused);
}

CHECK(lane_crosses_segments_while_they_are_freed, 2, 5000)
{
    open_blocks();
    struct lane_writer writer = {.lane = &lane};
    int consumers[] = {model_start(drain_lane, nullptr), model_start(drain_and_sweep, nullptr)};
    model_explore();
    write_items(&writer, 0, 4);
    model_join(consumers[0]);
    model_join(consumers[1]);
    drain_lane(nullptr);
    require_items_ran(4);
    close_lane();
}

static void write_second_pair(void *unused)
{
    (void)unused;
    struct lane_writer writer = {.lane = &lane};
    write_items(&writer, 4, 6);
    lane_writer_close(&writer, &blocks);
}

CHECK(fifo_lane_takes_two_producers, 2, 10000)
{
    open_blocks();
    REQUIRE(lane_init_shared(&lane, &blocks));
    struct lane_writer writer = {.lane = &lane};
    int others[] = {model_start(write_second_pair, nullptr), model_start(drain_lane, nullptr),
                    model_start(drain_and_sweep, nullptr)};
    model_explore();
    write_items(&writer, 0, 2);
    lane_writer_close(&writer, &blocks);
    for (int i = 0; i < 3; i++)
        model_join(others[i]);
    drain_lane(nullptr);
    require_items_ran(2);
    REQUIRE(items[4].runs && items[5].runs);
    close_lane();
}

static _Atomic(bool) first_is_queued;

static void write_after_the_first(void *unused)
{
    (void)unused;
    struct lane_writer writer = {.lane = &lane};
    if (atomic_load_explicit(&first_is_queued, memory_order_acquire))
        write_items(&writer, 2, 4);
}

/* drain_lane holds all four items to one order. */
CHECK(fifo_lane_orders_one_producer_after_another, 2, 2000)
{
    open_blocks();
    REQUIRE(lane_init_shared(&lane, &blocks));
    struct lane_writer writer = {.lane = &lane};
    int producer = model_start(write_after_the_first, nullptr);
    int consumer = model_start(drain_lane, nullptr);
    model_explore();
    write_items(&writer, 0, 2);
    atomic_store_explicit(&first_is_queued, true, memory_order_release);
    model_join(producer);
    model_join(consumer);
    drain_lane(nullptr);
    require_items_ran(items[2].is_prepared ? 4 : 2);
}

static _Atomic(bool) is_counted;

static void count_and_write(void *unused)
{
    (void)unused;
    struct lane_writer writer = {.lane = &lane};
    reclaim_enlist_thread(); /* a counted reader's fence would order the count */
    atomic_store_explicit(&is_counted, true, memory_order_relaxed);
    write_items(&writer, 0, 1);
}

static bool is_first_item(struct entry task, void *unused)
{
    (void)unused;
    return task.arg == &items[0];
}

/* A group relies on this to skip the part of the lane that holds none of its tasks. */
CHECK(task_not_yet_counted_lies_past_the_lanes_end, 3, 2000)
{
    open_blocks();
    REQUIRE(lane_init_shared(&lane, &blocks));
    int producers[] = {model_start(count_and_write, nullptr),
                       model_start(write_second_pair, nullptr)};
    model_explore();
    int64_t end = lane_end(&lane);
    bool was_counted = atomic_load_explicit(&is_counted, memory_order_relaxed);
    model_join(producers[0]);
    model_join(producers[1]);
    REQUIRE(was_counted ||
            lane_find(&lane, &(struct range){end, INT64_MAX}, is_first_item, nullptr));
}
