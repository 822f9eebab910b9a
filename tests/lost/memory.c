/* Memory follows live work: a program that repeats one round for ever stays the same size. */
#include "parallel/common.h"
#include "task/every_wait.h"

/* Keeping a record of each round would pass the bound, which allows for a few segments of each lane
 * that are yet to be purged. */
enum { ROUNDS = RUNS_SLOWLY ? 100000 : 200000, MOST_GROWTH = 8 << 20, WINDOW = 4 };

static test_heap heap;
static long most_bytes;
static filch_pool *pool;
static pledge lasting;
static filch_group *lasting_group;

typedef struct {
    filch_future *futures[WINDOW];
    int round;
} window;

/* Puts the newest future in the place of the oldest, which it gives; NULL in the first rounds. */
static filch_future *slide(window *open, filch_future *newest)
{
    filch_future *oldest = open->futures[open->round % WINDOW];
    open->futures[open->round % WINDOW] = newest;
    return oldest;
}

static void take_oldest_after(window *open, filch_future *newest)
{
    filch_future *oldest = slide(open, newest);
    if (oldest)
        take(oldest);
}

static filch_future *async_with(filch_task_options options)
{
    filch_future *future;
    REQUIRE_OK(filch_async_with(pool, &future, identity, nullptr, &options));
    return future;
}

static void get_oldest_future(window *open)
{
    take_oldest_after(open, async(pool, identity, nullptr));
}

static void get_oldest_of_any_priority(window *open)
{
    filch_priority priority = (filch_priority)(open->round % 3 - 1);
    take_oldest_after(open, async_with((filch_task_options){.priority = priority}));
}

static void get_oldest_of_a_group(window *open)
{
    take_oldest_after(open, async_with((filch_task_options){.group = lasting_group}));
}

static void get_oldest_continuation(window *open)
{
    take_oldest_after(open, then(async(pool, identity, nullptr), add_one, nullptr));
}

static void await_a_group_beneath_a_newer_task(window *open)
{
    filch_group *group = group_of(pool);
    REQUIRE_OK(filch_group_submit(group, do_nothing, nullptr));
    get_oldest_future(open);
    filch_group_destroy(group);
}

static void cancel_and_release(filch_future *future)
{
    filch_future_cancel(future);
    filch_future_release(future);
}

static void cancel_oldest_future(window *open)
{
    cancel_and_release(slide(open, async(pool, identity, nullptr)));
}

static void cancel_oldest_delayed_task(window *open)
{
    cancel_and_release(slide(open, async_with((filch_task_options){.delay_ns = HOUR})));
}

static void cancel_oldest_continuation_of_the_lasting_future(window *open)
{
    cancel_and_release(slide(open, then(filch_future_retain(lasting.future), add_one, nullptr)));
}

static void cancel_oldest_all_of_the_lasting_future(window *open)
{
    filch_future *all;
    REQUIRE_OK(filch_future_all(pool, &all, &lasting.future, 1));
    cancel_and_release(slide(open, all));
}

static void await_reply_or_the_lasting_future(window *open)
{
    pledge reply = make_pledge(pool);
    filch_future *inputs[] = {lasting.future, reply.future}, *any;
    REQUIRE_OK(filch_future_any(pool, &any, inputs, COUNT_OF(inputs)));
    keep(reply.promise, 0);
    filch_future_release(reply.future);
    take_oldest_after(open, any);
}

static void end_a_child_of_the_lasting_group_before_its_timeout(window *unused)
{
    (void)unused;
    filch_group *group;
    filch_group_options options = {.parent = lasting_group, .timeout_ns = HOUR};
    REQUIRE_OK(filch_group_create_with(pool, &group, &options));
    filch_group_destroy(group);
}

/* Those from `cancel_oldest_future` on need no worker. */
enum { ROUNDS_THAT_RUN_TASKS = 5 };
static void (*const rounds[])(window *) = {get_oldest_future,
                                           get_oldest_of_any_priority,
                                           get_oldest_of_a_group,
                                           get_oldest_continuation,
                                           await_a_group_beneath_a_newer_task,
                                           cancel_oldest_future,
                                           cancel_oldest_delayed_task,
                                           cancel_oldest_continuation_of_the_lasting_future,
                                           cancel_oldest_all_of_the_lasting_future,
                                           await_reply_or_the_lasting_future,
                                           end_a_child_of_the_lasting_group_before_its_timeout};

static void repeat_round(void *which)
{
    window open = {};
    for (; open.round < ROUNDS; open.round++) {
        rounds[AS_INT(which)](&open);
        /* Freed memory goes back on a thread of its own, which may be short of a CPU. */
        WAIT_UNTIL(heap.live_bytes <= most_bytes);
    }
    for (int i = 0; i < WINDOW; i++)
        cancel_and_release(open.futures[i]);
}

static void set_up(filch_config config)
{
    config.allocator = heap_allocator(&heap);
    pool = make_pool(&config);
    lasting = make_pledge(pool);
    lasting_group = group_of(pool);
    most_bytes = heap.live_bytes + MOST_GROWTH;
}

static void tear_down(void)
{
    settle(pool);
    filch_promise_release(lasting.promise);
    filch_future_release(lasting.future);
    filch_group_destroy(lasting_group);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(heap.live_blocks, 0);
}

/* The long tasks hold both workers, so nobody comes by to clear up after them. */
TEST_EACH(two_long_tasks_stay_flat, variant, 2 * COUNT_OF(rounds))
{
    set_up((filch_config){.parallelism = 2, .max_workers = 2, .fifo = variant % 2});
    submit_many(pool, repeat_round, AS_POINTER(variant / 2), 2);
    tear_down();
}

TEST_EACH(outside_thread_stays_flat_beside_busy_workers, i,
          COUNT_OF(rounds) - ROUNDS_THAT_RUN_TASKS)
{
    gate closed = GATE_CLOSED;
    set_up((filch_config){.max_workers = 2});
    occupy(pool, &closed, 2);
    repeat_round(AS_POINTER(ROUNDS_THAT_RUN_TASKS + i));
    gate_open(&closed);
    tear_down();
}

static void count_drop(void *copy)
{
    increment(*(atomic_int **)copy);
}

static void require_prompt_drops(void *drops)
{
    window open = {};
    filch_task_options options = {.arg_size = sizeof drops, .arg_drop = count_drop};
    for (; open.round < 1000; open.round++) {
        filch_future *future;
        REQUIRE_OK(filch_async_with(pool, &future, identity, &drops, &options));
        take_oldest_after(&open, future);
        REQUIRE_GE(*(atomic_int *)drops, open.round + 1 - WINDOW);
    }
    for (int i = 0; i < WINDOW; i++)
        take(open.futures[i]);
}

TEST_EACH(argument_of_a_task_run_out_of_turn_is_dropped_at_its_release, fifo, 2)
{
    gate closed = GATE_CLOSED;
    atomic_int drops = 0;
    pool = POOL(.max_workers = 2, .fifo = fifo);
    occupy(pool, &closed, 1);
    start_and_await(FOR_FUTURE, pool, require_prompt_drops, &drops, FILCH_FOREVER);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(drops, 1000);
}
