/* How thpool.h runs jobs, and waits for them. */
#include "support/support.h"

#include <thpool.h>

static threadpool pool;

static void start_pool(int threads)
{
    pool = thpool_init(threads);
    REQUIRE(pool);
}

static void add(void (*fn)(void *), void *arg, int count)
{
    for (int i = 0; i < count; i++)
        REQUIRE_OK(thpool_add_work(pool, fn, arg));
}

TEST_EACH(exactly_n_jobs_block_at_once, size, 3)
{
    int threads = (int[]){1, 7, SCALED(1000)}[size];
    gate closed = GATE_CLOSED;
    start_pool(threads);
    REQUIRE_EQ(thpool_num_threads_working(pool), 0);
    add(gate_pass, &closed, threads + 5);
    WAIT_UNTIL(closed.arrived >= threads);
    sleep_ns(30 * MILLISECOND); /* time for a stand-in to start, if the pool were to make one */
    REQUIRE_EQ(closed.arrived, threads);
    REQUIRE_EQ(thpool_num_threads_working(pool), threads);
    gate_open(&closed);
    thpool_wait(pool);
    REQUIRE_EQ(closed.arrived, threads + 5);
    REQUIRE_EQ(thpool_num_threads_working(pool), 0);
    thpool_destroy(pool);
}

TEST(the_working_count_follows_the_jobs)
{
    gate closed = GATE_CLOSED;
    start_pool(6);
    for (int jobs = 1; jobs <= 6; jobs++) {
        add(gate_pass, &closed, 1);
        WAIT_UNTIL(closed.arrived == jobs);
        REQUIRE_EQ(thpool_num_threads_working(pool), jobs);
    }
    gate_open(&closed);
    thpool_destroy(pool);
}

static atomic_int turn;

/* With fewer threads than jobs, this ends only if jobs start in order. */
static void take_turn(void *number)
{
    SPIN_UNTIL(turn == AS_INT(number));
    turn++;
}

static void *add_turn(void *number)
{
    add(take_turn, number, 1);
    return nullptr;
}

TEST_EACH(jobs_start_in_order_whoever_adds_them, extra_threads, 3)
{
    start_pool(1 + extra_threads);
    thpool_pause(pool);
    for (int number = 0; number < 600; number++) {
        if (number % 20 == 0)
            join_thread(spawn_thread(add_turn, AS_POINTER(number)));
        else
            add_turn(AS_POINTER(number));
    }
    thpool_resume(pool);
    thpool_wait(pool);
    REQUIRE_EQ(turn, 600);
    thpool_destroy(pool);
}

enum { NODES = 4095 };
static int next_node;

/* A breadth-first walk of a heap-numbered tree, with no synchronisation of its own. */
static void visit(void *number)
{
    int node = AS_INT(number);
    REQUIRE_EQ(node, next_node++);
    for (int child = 2 * node + 1; child <= 2 * node + 2 && child < NODES; child++)
        add(visit, AS_POINTER(child), 1);
}

TEST(one_thread_runs_jobs_added_by_jobs_in_order_and_one_at_a_time)
{
    start_pool(1);
    add(visit, AS_POINTER(0), 1);
    thpool_wait(pool);
    REQUIRE_EQ(next_node, NODES);
    thpool_destroy(pool);
}

TEST(the_queue_has_no_limit)
{
    atomic_int runs = 0;
    start_pool(2);
    thpool_pause(pool);
    add(increment, &runs, SCALED(1000000));
    REQUIRE_EQ(runs, 0);
    thpool_resume(pool);
    thpool_wait(pool);
    REQUIRE_EQ(runs, SCALED(1000000));
    thpool_destroy(pool);
}

static thread_local bool is_waiter;

static void add_one(void *plain_int)
{
    REQUIRE(!is_waiter);
    ++*(int *)plain_int;
}

static void *run_rounds(void *unused)
{
    int cells[12] = {};
    is_waiter = true;
    for (int round = 1; round <= SCALED(2000); round++) {
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            add(add_one, &cells[i], 1);
        thpool_wait(pool);
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            REQUIRE_EQ(cells[i], round);
    }
    return unused;
}

TEST_EACH(waits_run_no_job_publish_writes_and_repeat, other_waiters, 3)
{
    pthread_t others[2];
    start_pool(3);
    for (int i = 0; i < other_waiters; i++)
        others[i] = spawn_thread(run_rounds, nullptr);
    run_rounds(nullptr);
    for (int i = 0; i < other_waiters; i++)
        join_thread(others[i]);
    thpool_destroy(pool);
}

TEST(a_pause_takes_effect_between_jobs_and_in_one_pool)
{
    gate closed = GATE_CLOSED;
    atomic_int held = 0, elsewhere = 0;
    threadpool other = thpool_init(1);
    start_pool(1);
    add(gate_pass, &closed, 1);
    add(increment, &held, 10);
    WAIT_UNTIL(closed.arrived == 1);
    thpool_pause(pool);
    gate_open(&closed);
    WAIT_UNTIL(thpool_num_threads_working(pool) == 0);

    REQUIRE_OK(thpool_add_work(other, increment, &elsewhere));
    thpool_wait(other);
    thpool_resume(other);
    thpool_destroy(other);
    REQUIRE_EQ(elsewhere, 1);
    REQUIRE_EQ(held, 0);

    thpool_resume(pool);
    thpool_wait(pool);
    REQUIRE_EQ(held, 10);
    thpool_destroy(pool);
}
