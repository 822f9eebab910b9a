/* A purge gives each entry to one taker, itself or a consumer, and keeps the order of the rest. */
#include "pools.h"
#include "queues.h"

/* Of the segments (0, 1), (2, 3), (4, 5) and (6), the second goes and the third is copied. */
static bool is_stale(struct entry entry, void *unused)
{
    (void)unused;
    return entry.arg >= (void *)&items[2] && entry.arg <= (void *)&items[4];
}

static bool drop(struct entry entry, void *unused)
{
    REQUIRE(is_stale(entry, unused));
    run_task(entry);
    return false;
}

static void purge(void *unused)
{
    unsigned section = read_section_begin();
    lane_purge(&lane, &blocks, is_stale, drop, unused);
    read_section_end(section);
}

static void purge_and_sweep(void *unused)
{
    purge(unused);
    sweep(unused);
}

static struct lane_writer writer;

static void open_lane(bool is_shared, int count)
{
    open_blocks();
    REQUIRE(!is_shared || lane_init_shared(&lane, &blocks));
    writer.lane = &lane;
    write_items(&writer, 0, count);
}

static void drain_and_close(void)
{
    drain_lane(nullptr);
    require_items_ran(7);
    lane_writer_close(&writer, &blocks);
    lane_destroy(&lane, &blocks);
    blocks_destroy(&blocks);
    REQUIRE(model_bytes_in_use() == 0);
}

CHECK(lane_is_purged_under_a_consumer, 2, 1500)
{
    open_lane(model_any(2), 7);
    int consumer = model_start(drain_lane, nullptr);
    model_explore();
    purge_and_sweep(nullptr);
    model_join(consumer);
    drain_and_close();
}

CHECK(shared_lane_is_purged_twice_while_it_is_written, 2, 1500)
{
    open_lane(true, 3);
    int purgers[] = {model_start(purge, nullptr), model_start(purge_and_sweep, nullptr)};
    model_explore();
    write_items(&writer, 3, 7);
    model_join(purgers[0]);
    model_join(purgers[1]);
    drain_and_close();
}

static bool is_sixth_item(struct entry entry, void *unused)
{
    (void)unused;
    return entry.arg == &items[5];
}

CHECK(scan_finds_an_entry_that_a_purge_moves, 2, 1000)
{
    open_lane(false, 7);
    int purger = model_start(purge_and_sweep, nullptr);
    model_explore();
    unsigned section = read_section_begin();
    REQUIRE(lane_find(&lane, &(struct range){5, 6}, is_sixth_item, nullptr));
    read_section_end(section);
    model_join(purger);
}

/* With a stale entry and a live one the ring is full, so the last submission purges it. */
static void purge_own_deque_and_stay(void *unused)
{
    filch_future *future;
    REQUIRE(filch_async(pool, &future, item_result, unused) == 0);
    REQUIRE(filch_future_cancel(future) == 0);
    filch_future_release(future);
    submit_item(0);
    model_explore();
    filch_task_options options = {.name = "last"};
    REQUIRE(filch_submit_with(pool, item_run, item_prepare(1), &options) == 0);
    await_items((void *)2);
}

CHECK(deque_is_purged_under_a_thief, 1, 1000)
{
    OPEN_FIXED_POOL(2);
    REQUIRE(filch_submit(pool, purge_own_deque_and_stay, nullptr) == 0);
    model_await(&items_run, 2);
    close_pool();
}
