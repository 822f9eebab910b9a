/* The deque hands each task to one taker. Its ring starts with two cells. */
#include "queues.h"

CHECK(deque_pop_against_steal, 4, 2000)
{
    open_blocks();
    push_items(0, 2);
    int thief = model_start(steal_twice, nullptr);
    model_explore();
    pop_all();
    model_join(thief);
    require_items_ran(2);
}

CHECK(deque_reuses_cells_under_two_thieves, 2, 5000)
{
    open_blocks();
    int thieves[] = {model_start(steal_twice, nullptr), model_start(steal_twice, nullptr)};
    model_explore();
    push_items(0, 2);
    struct entry task;
    if (deque_pop(&deque, &task))
        run_task(task);
    push_items(2, 4);
    pop_all();
    model_join(thieves[0]);
    model_join(thieves[1]);
    require_items_ran(4);
}

static void steal_twice_with_urcu(void *unused)
{
    reclaim_enlist_thread();
    steal_twice(unused);
}

static void grow_and_shrink(void (*steal)(void *))
{
    open_blocks();
    push_items(0, 2);
    int thief = model_start(steal, nullptr), sweeper = model_start(sweep, nullptr);
    model_explore();
    push_items(2, 3);
    pop_all();
    deque_shrink(&deque, &blocks);
    push_items(3, 4);
    pop_all();
    model_join(thief);
    model_join(sweeper);
    require_items_ran(4);
    deque_destroy(&deque, &blocks);
    blocks_destroy(&blocks);
    REQUIRE(model_bytes_in_use() == 0);
}

CHECK(deque_grows_and_shrinks_while_rings_are_freed, 2, 5000)
{
    grow_and_shrink(steal_twice_with_urcu);
}

CHECK(deque_grows_and_shrinks_with_counted_readers, 2, 10000)
{
    grow_and_shrink(steal_twice);
}

static bool expect_a_task(struct entry task, void *unused)
{
    (void)unused;
    REQUIRE(task.code);
    return false;
}

static void look_through(void *unused)
{
    unsigned section = read_section_begin();
    deque_find(&deque, &WHOLE_QUEUE, expect_a_task, unused);
    read_section_end(section);
}

CHECK(scanner_looks_through_a_growing_deque, 3, 3000)
{
    open_blocks();
    int scanner = model_start(look_through, nullptr);
    model_explore();
    push_items(0, 3);
    sweep(nullptr);
    model_join(scanner);
}

/* Otherwise the manager would never be woken for it. */
CHECK(retired_ring_is_swept_or_counted, 4, 0)
{
    open_blocks();
    push_items(0, 2);
    int sweeper = model_start(sweep, nullptr);
    model_explore();
    push_items(2, 3);
    model_join(sweeper);
    REQUIRE(!atomic_load_explicit(&blocks.retired, memory_order_relaxed) ||
            atomic_load_explicit(&blocks.retired_bytes, memory_order_relaxed));
}
