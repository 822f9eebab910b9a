/* One deque, one lane and their memory, without a pool around them. */
#ifndef FILCH_TESTS_MODEL_QUEUES_H
#define FILCH_TESTS_MODEL_QUEUES_H

#include "ledger.h"
#include "queue/deque.h"
#include "queue/lane.h"

static struct blocks blocks;
static struct deque deque;
static struct lane lane;
static struct parker manager;

static inline void open_blocks(void)
{
    blocks_init(&blocks, &(filch_allocator){}, &manager);
}

static inline void sweep(void *unused)
{
    (void)unused;
    blocks_recycle(&blocks, blocks_collect(&blocks) && await_grace_period());
}

static inline struct entry item_task(int number)
{
    return entry_of_function(item_run, item_prepare(number));
}

/* Returns the item's number. */
static inline int run_task(struct entry task)
{
    REQUIRE(task.code == (uintptr_t)item_run && task.arg);
    item_run(task.arg);
    return (int)((struct item *)task.arg - items);
}

static inline void push_items(int first, int end)
{
    for (int number = first; number < end; number++)
        REQUIRE(deque_push(&deque, &blocks, item_task(number)));
}

static inline void pop_all(void)
{
    for (struct entry task; deque_pop(&deque, &task);)
        run_task(task);
}

static inline enum steal steal_once(void)
{
    struct entry task;
    unsigned section = read_section_begin();
    enum steal outcome = deque_steal(&deque, &task);
    read_section_end(section);
    if (outcome == STEAL_TAKEN)
        run_task(task);
    return outcome;
}

static inline void steal_twice(void *unused)
{
    (void)unused;
    steal_once();
    steal_once();
}

static inline void write_items(struct lane_writer *writer, int first, int end)
{
    for (int number = first; number < end; number++)
        REQUIRE(lane_push(writer, &blocks, item_task(number)));
}

/* Takes what there is, the way a worker does. Items 0 to 3 come from one producer and the rest
 * from another; each producer's must come oldest first. */
static inline void drain_lane(void *unused)
{
    (void)unused;
    struct lane_reader reader = {};
    int newest[2] = {-1, -1};
    struct entry tasks[2];
    for (unsigned count; (count = lane_take_next(&reader, tasks)) ||
                         (count = lane_take(&reader, &lane, &blocks, tasks, 2));) {
        for (unsigned i = 0; i < count; i++) {
            int number = run_task(tasks[i]);
            REQUIRE(number > newest[number / 4]);
            newest[number / 4] = number;
        }
    }
    lane_reader_close(&reader, &blocks);
}

#endif
