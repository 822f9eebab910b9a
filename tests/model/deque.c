/* The deque hands each task to one taker. Its ring starts with two cells. */
#include "queues.h"

CHECK(deque_pop_against_steal, 5, 2000)
{
    open_reclaim(false);
    push_items(0, 2);
    int thief = model_start(steal_twice, nullptr);
    model_explore();
    pop_all();
    model_join(thief);
    require_items_ran(2);
}

CHECK(deque_reuses_cells_under_two_thieves, 2, 5000)
{
    open_reclaim(false);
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

static void grow_and_shrink(bool counts_readers)
{
    open_reclaim(counts_readers);
    push_items(0, 2);
    int thief = model_start(steal_twice, nullptr), sweeper = model_start(sweep, nullptr);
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
    reclaim_destroy(&blocks);
    REQUIRE(model_bytes_in_use() == 0);
}

CHECK(deque_grows_and_shrinks_while_rings_are_freed, 2, 5000)
{
    grow_and_shrink(false);
}

CHECK(deque_grows_and_shrinks_with_counted_readers, 2, 10000)
{
    grow_and_shrink(true);
}

static bool expect_a_task(struct entry task, void *unused)
{
    (void)unused;
    REQUIRE(task.code);
    return false;
}

static void look_through(void *unused)
{
    int64_t position = INT64_MAX;
    unsigned section = read_section_begin();
    deque_find(&deque, &position, expect_a_task, unused);
    read_section_end(section);
}

CHECK(hunter_looks_through_a_growing_deque, 3, 3000)
{
    open_reclaim(model_any(2));
    int hunter = model_start(look_through, nullptr);
    model_explore();
    push_items(0, 3);
    sweep(nullptr);
    model_join(hunter);
}

/* Otherwise the bell would not ring for it. */
CHECK(retired_ring_is_swept_or_counted, 4, 0)
{
    open_reclaim(false);
    push_items(0, 2);
    int sweeper = model_start(sweep, nullptr);
    model_explore();
    push_items(2, 3);
    model_join(sweeper);
    REQUIRE(!atomic_load_explicit(&reclaim.retired, memory_order_relaxed) ||
            atomic_load_explicit(&reclaim.retired_bytes, memory_order_relaxed));
}
