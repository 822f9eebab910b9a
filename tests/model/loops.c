/* Loops in a whole pool. Indices that wait for each other turn work left alone into a deadlock. */
#include "pools.h"

static unsigned arrivals; /* an event */

static void run_items(void *unused, size_t lo, size_t hi)
{
    (void)unused;
    for (size_t i = lo; i < hi; i++)
        item_run(&items[i]);
}

static void run_loop(int first, int end, filch_range_fn body, void *ctx)
{
    for (int i = first; i < end; i++)
        item_prepare(i);
    REQUIRE(filch_for(pool, (size_t)first, (size_t)end, body, ctx) == 0);
    for (int i = first; i < end; i++)
        REQUIRE(items[i].runs == 1);
}

static void run_and_stay(void *count, size_t lo, size_t hi)
{
    run_items(nullptr, lo, hi);
    await_items(count);
}

static void do_nothing(void *unused)
{
    (void)unused;
}

CHECK(loop_against_park, 1, 2000)
{
    OPEN_FIXED_POOL(2);
    model_explore();
    REQUIRE(filch_submit(pool, do_nothing, nullptr) == 0);
    run_loop(0, 2, run_and_stay, (void *)2);
}

CHECK(loops_follow_each_other_and_the_pool_ends, 1, 2000)
{
    OPEN_FIXED_POOL(2);
    model_explore();
    run_loop(0, 3, run_items, nullptr);
    run_loop(3, 5, run_and_stay, (void *)5);
    close_pool();
}

/* The quick run makes the next one wake nobody. */
static void run_and_stay_if_asked(void *count, size_t lo, size_t hi)
{
    run_items(nullptr, lo, hi);
    if (count)
        await_items(count);
}

CHECK(deferred_loop_gets_help, 1, 2000)
{
    OPEN_FIXED_POOL(2);
    run_loop(0, 2, run_and_stay_if_asked, nullptr);
    run_loop(2, 4, run_and_stay_if_asked, nullptr);
    model_explore();
    run_loop(4, 6, run_and_stay_if_asked, (void *)6);
}

/* Items 1 and 2 are one share, so whoever steals both must hand one on. */
static void meet_unless_first(void *unused, size_t lo, size_t hi)
{
    run_items(unused, lo, hi);
    if (lo > 0)
        await_items((void *)3);
}

static void loop_with_a_costly_share(void *unused)
{
    run_loop(0, 3, meet_unless_first, unused);
}

static void run_in_full_pool(filch_fn task)
{
    OPEN_FIXED_POOL(2);
    model_explore();
    REQUIRE(filch_submit(pool, task, nullptr) == 0);
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
}

CHECK(stolen_share_is_offered_again, 1, 3000)
{
    run_in_full_pool(loop_with_a_costly_share);
}

static void inner_loop(void *unused)
{
    (void)unused;
    model_post(&arrivals);
    run_loop(0, 2, run_and_stay, (void *)2);
}

static void inner_fork(void *unused)
{
    (void)unused;
    model_post(&arrivals);
    filch_join(await_items, (void *)1, item_run, item_prepare(0));
}

static void await_thief(void *unused)
{
    (void)unused;
    model_await(&arrivals, 1);
}

static filch_fn inner;

static void await_thief_or_nest(void *unused, size_t lo, size_t hi)
{
    REQUIRE(hi == lo + 1);
    (lo ? inner : await_thief)(unused);
}

static void outer_loop(void *unused)
{
    REQUIRE(filch_for(pool, 0, 2, await_thief_or_nest, unused) == 0);
}

static void outer_fork(void *unused)
{
    filch_join(await_thief, unused, inner, unused);
}

/* The pool has no third thread, so only the waiter can help. */
CHECK(waiting_owner_helps_with_a_loop_or_fork_inside, 1, 3000)
{
    inner = model_any(2) ? inner_loop : inner_fork;
    run_in_full_pool(outer_loop);
}

CHECK(joiner_helps_with_a_loop_of_its_thief, 1, 3000)
{
    inner = inner_loop;
    run_in_full_pool(outer_fork);
}

static bool is_in_use[2];

static void use_seat(void *unused, unsigned index, size_t lo, size_t hi)
{
    REQUIRE(index < 2 && !is_in_use[index]);
    is_in_use[index] = true;
    run_items(unused, lo, hi);
    await_items((void *)2);
    is_in_use[index] = false;
}

CHECK(indexed_loop_fills_its_seats_and_no_more, 1, 2000)
{
    OPEN_FIXED_POOL(3);
    model_explore();
    for (int i = 0; i < 4; i++)
        item_prepare(i);
    REQUIRE(filch_for_indexed(pool, 0, 4, 2, use_seat, nullptr) == 0);
    require_items_ran(4);
}
