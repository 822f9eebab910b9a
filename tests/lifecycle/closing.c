/* Giving up a pool without waiting for it. */
#include "task/futures.h"

#include <signal.h>
#include <unistd.h>

static test_heap heap;
static filch_pool *pool;
static tally counts;
static gate blocker = GATE_CLOSED;
static atomic_int closings;

static void set_up(void)
{
    pool = POOL(.min_workers = 2, .allocator = heap_allocator(&heap));
}

static void note_closed(void *tasks)
{
    REQUIRE_TALLY(counts, AS_INT(tasks), 0);
    closings++;
}

static void await_end(int calls)
{
    WAIT_UNTIL(closings == calls && heap.live_blocks == 0 && list_threads("filch", nullptr) == 0);
    REQUIRE_EQ(closings, calls);
}

static void submit_more_after_the_gate(void *unused)
{
    (void)unused;
    gate_pass(&blocker);
    REQUIRE_OK(SUBMIT_TALLIED(nullptr, &counts, .delay_ns = 0));
    REQUIRE_OK(SUBMIT_TALLIED(nullptr, &counts, .delay_ns = 5 * MILLISECOND));
}

TEST_EACH(closing_returns_at_once_and_the_pool_drains_and_frees_itself, is_paused, 2)
{
    set_up();
    if (is_paused)
        REQUIRE_OK(filch_pool_pause(pool));
    REQUIRE_OK(filch_submit(pool, submit_more_after_the_gate, nullptr));
    REQUIRE_OK(filch_timer_start(pool, nullptr, do_nothing, nullptr, HOUR, HOUR));
    for (int i = 0; i < 100; i++)
        REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .delay_ns = 0));
    filch_pool_close(pool, note_closed, AS_POINTER(102));
    WAIT_UNTIL(counts.finished == 100);
    REQUIRE_EQ(closings, 0);
    gate_open(&blocker);
    await_end(1);
}

TEST_EACH(idle_pool_may_be_closed_with_or_without_a_callback, variant, 4)
{
    set_up();
    if (variant & 2)
        REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DRAIN, FILCH_FOREVER));
    filch_pool_close(pool, variant & 1 ? note_closed : nullptr, nullptr);
    await_end(variant & 1);
}

static void close_own_pool(void *unused)
{
    (void)unused;
    filch_pool_close(pool, note_closed, AS_POINTER(1));
    REQUIRE_EQ(fib_by_joins(nullptr, 15), 610);
    REQUIRE_OK(SUBMIT_TALLIED(nullptr, &counts, .delay_ns = 0));
    REQUIRE_EQ(closings, 0);
}

static void close_own_pool_when_done(void *unused, int status)
{
    REQUIRE_OK(status);
    close_own_pool(unused);
}

enum { IN_A_TASK, IN_DONE, IN_A_CALLER, PLACES };

TEST_EACH(pool_may_be_closed_from_inside, place, PLACES)
{
    set_up();
    if (place == IN_A_TASK)
        REQUIRE_OK(filch_submit(pool, close_own_pool, nullptr));
    else if (place == IN_DONE)
        REQUIRE_OK(filch_submit_with(pool, do_nothing, nullptr,
                                     &(filch_task_options){.done = close_own_pool_when_done}));
    else
        filch_run(pool, close_own_pool, nullptr);
    await_end(1);
}

static void close_at_once(void *own)
{
    filch_pool_close(own, note_closed, nullptr);
}

TEST(task_may_close_its_pool_before_its_submitter_has_returned)
{
    int rounds = 0;
    REPEAT_FOR (SECOND / 5, round) {
        set_up();
        REQUIRE_OK(filch_submit(pool, close_at_once, pool));
        rounds++;
    }
    await_end(rounds);
}

TEST(handles_outlive_a_closed_pool)
{
    filch_group *group;
    set_up();
    REQUIRE_OK(filch_group_create(pool, &group));
    filch_future *future = async(pool, identity, AS_POINTER(7));
    filch_pool_close(pool, note_closed, nullptr);
    WAIT_UNTIL(closings == 1);
    REQUIRE_EQ(filch_group_submit(group, do_nothing, nullptr), -ESHUTDOWN);
    REQUIRE_EQ(take(future), 7);
    filch_group_destroy(group);
    await_end(1);
}

static void use_and_close_another_pool(void *unused)
{
    filch_pool *another = POOL(0);
    run_on_worker(another, do_nothing, unused);
    filch_pool_close(another, note_closed, nullptr);
}

TEST(callback_may_use_other_pools)
{
    set_up();
    filch_pool_close(pool, use_and_close_another_pool, nullptr);
    await_end(1);
}

/* An allocator that gives each pool the address of the first. */
static struct {
    void *block;
    size_t size;
} first_block;

static void *allocate_again(void *context, size_t size, size_t alignment)
{
    if (size == first_block.size)
        return first_block.block;
    void *block = heap_allocator(&heap).allocate(context, size, alignment);
    if (!first_block.block)
        first_block = (typeof(first_block)){block, size};
    return block;
}

static void release_but_first(void *context, void *block, size_t size)
{
    if (block != first_block.block)
        heap_allocator(&heap).release(context, block, size);
}

static filch_pool *pool_at_same_address(void)
{
    return POOL(.allocator = {allocate_again, release_but_first, &heap});
}

static void use_and_destroy_successor(void *address)
{
    filch_pool *successor = pool_at_same_address();
    REQUIRE(successor == address);
    REQUIRE_OK(SUBMIT_TALLIED(successor, &counts, .delay_ns = 20 * MILLISECOND));
    REQUIRE_OK(filch_pool_destroy(successor));
    note_closed(AS_POINTER(1));
}

TEST(callback_may_destroy_a_pool_that_has_the_address_of_the_closed_one)
{
    pool = pool_at_same_address();
    occupy(pool, &blocker, 1);
    filch_pool_close(pool, use_and_destroy_successor, pool);
    gate_open(&blocker);
    WAIT_UNTIL(closings == 1);
}

#if ON_UNIX

static atomic_int waiter_id, is_held_up;

static void *wait_for_pool(void *shuts_down)
{
    waiter_id = gettid();
    REQUIRE_OK(shuts_down ? filch_pool_shutdown(pool, FILCH_DRAIN, FILCH_FOREVER)
                          : filch_pool_wait(pool, FILCH_FOREVER));
    return nullptr;
}

static void hold_up(int unused)
{
    (void)unused;
    is_held_up = true;
    sleep_ns(100 * MILLISECOND);
    REQUIRE_EQ(closings, 0);
}

TEST_EACH(closed_pool_lasts_until_those_who_were_waiting_for_it_have_left, shuts_down, 2)
{
    set_up();
    REQUIRE_OK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = hold_up}, nullptr));
    occupy(pool, &blocker, 1);
    pthread_t waiter = spawn_thread(wait_for_pool, AS_POINTER(shuts_down));
    WAIT_UNTIL(waiter_id && thread_is_asleep(waiter_id));
    pthread_kill(waiter, SIGUSR1);
    WAIT_UNTIL(is_held_up);
    filch_pool_close(pool, note_closed, nullptr);
    gate_open(&blocker);
    join_thread(waiter);
    await_end(1);
}

#endif
