/* The order in which tasks start, and that none is starved. */
#include "support/support.h"

enum { TASKS = 5000 };

static filch_pool *pool;

static void submit_numbered(int first, int end)
{
    for (int i = first; i < end; i++)
        REQUIRE_OK(filch_submit(pool, journal_note, AS_POINTER(i)));
}

TEST(one_threads_tasks_are_taken_oldest_first)
{
    gate closed = GATE_CLOSED;
    pool = fixed_pool(2);
    occupy(pool, &closed, 1);
    submit_numbered(0, TASKS);
    WAIT_UNTIL(journal_length() == TASKS);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
    journal_require_ascending(TASKS);
}

TEST(batch_keeps_its_place_and_its_order)
{
    static void *args[TASKS];
    for (int i = 0; i < TASKS; i++)
        args[i] = AS_POINTER(i + 10);
    pool = POOL(.max_workers = 1);
    submit_numbered(0, 10);
    REQUIRE_OK(filch_submit_batch(pool, journal_note, args, TASKS, nullptr));
    submit_numbered(TASKS + 10, TASKS + 20);
    REQUIRE_OK(filch_pool_destroy(pool));
    journal_require_ascending(TASKS + 20);
}

static atomic_int next_turn;

static void wait_for_turn(void *number)
{
    SPIN_UNTIL(next_turn == AS_INT(number));
    next_turn++;
}

TEST_EACH(task_may_wait_for_an_earlier_one, extra_workers, 3)
{
    pool = fixed_pool(2 + (unsigned)extra_workers);
    REPEAT_FOR (SECOND / 8, round) {
        next_turn = 0;
        REQUIRE_OK(filch_pool_pause(pool));
        for (int i = 0; i < 40; i++) {
            /* Tiny tasks in between tempt a worker to claim several at once. */
            submit_many(pool, do_nothing, nullptr, i % 8 ? 0 : 10000 + round);
            REQUIRE_OK(filch_submit(pool, wait_for_turn, AS_POINTER(i)));
        }
        REQUIRE_OK(filch_pool_resume(pool));
        settle(pool);
        REQUIRE_EQ(next_turn, 40);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void *submit_hundred_from(void *first)
{
    submit_numbered(AS_INT(first), AS_INT(first) + 100);
    return nullptr;
}

static gate rest_is_queued = GATE_CLOSED;

static void submit_second_hundred(void *unused)
{
    (void)unused;
    submit_numbered(100, 200);
    gate_pass(&rest_is_queued);
}

TEST_EACH(fifo_gives_all_submitters_one_order, spare_worker, 2)
{
    gate first_is_queued = GATE_CLOSED;
    gate spare_is_freed = GATE_CLOSED;
    pool = spare_worker ? POOL(.fifo = true, .parallelism = 2, .max_workers = 2)
                        : POOL(.max_workers = 1);
    occupy(pool, &spare_is_freed, spare_worker);
    occupy(pool, &first_is_queued, 1);
    REQUIRE_OK(filch_submit(pool, submit_second_hundred, nullptr));
    submit_numbered(0, 100);
    gate_open(&first_is_queued);
    WAIT_UNTIL(rest_is_queued.arrived == 1);
    join_thread(spawn_thread(submit_hundred_from, AS_POINTER(200)));
    submit_numbered(300, 400);
    gate_open(&rest_is_queued);

    WAIT_UNTIL(journal_length() == 400);
    gate_open(&spare_is_freed);
    REQUIRE_OK(filch_pool_destroy(pool));
    journal_require_ascending(400);
}

/* Its second worker is held at a gate: so the pool is not fifo, and nobody steals. */
static filch_pool *pool_with_one_free_worker(gate *closed)
{
    filch_pool *made = fixed_pool(2);
    occupy(made, closed, 1);
    return made;
}

static void *submit_marker(void *unused)
{
    submit_numbered(1, 2);
    return unused;
}

TEST(backlog_of_one_thread_does_not_hold_up_another)
{
    enum { BACKLOG = 100000 };
    gate closed = GATE_CLOSED;
    pool = pool_with_one_free_worker(&closed);
    REQUIRE_OK(filch_pool_pause(pool));
    submit_many(pool, journal_note, AS_POINTER(0), BACKLOG);
    join_thread(spawn_thread(submit_marker, nullptr));
    REQUIRE_OK(filch_pool_resume(pool));
    WAIT_UNTIL(journal_length() == BACKLOG + 1);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_LE(journal_position_of(1), BACKLOG / 10);
}
