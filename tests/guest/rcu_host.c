/* A host that uses liburcu itself. */
#include "support/support.h"

#include <urcu/urcu-bp.h>
#include <urcu/urcu-memb.h>

static void submit_burst(void *runs)
{
    submit_many(nullptr, increment, runs, 20000);
}

/* Grows and shrinks queues, so that there is memory to reclaim. */
static void churn(filch_pool *pool)
{
    atomic_int runs = 0;
    submit_many(pool, increment, &runs, 20000);
    run_on_worker(pool, submit_burst, &runs);
    REQUIRE_EQ(runs, 40000);
}

static void *read_until_released(void *closed)
{
    urcu_bp_read_lock();
    gate_pass(closed);
    urcu_bp_read_unlock();
    return nullptr;
}

TEST(hosts_endless_reader_stops_neither_tasks_nor_growth_nor_timers)
{
    gate reading = GATE_CLOSED;
    gate closed = GATE_CLOSED;
    atomic_int ticks = 0;
    pthread_t reader = spawn_thread(read_until_released, &reading);
    WAIT_UNTIL(reading.arrived == 1);
    filch_pool *pool = POOL(.parallelism = 2);
    for (int round = 0; round < 3; round++) {
        churn(pool);
        sleep_ns(20 * MILLISECOND);
    }
    occupy(pool, &closed, 8);
    REQUIRE_OK(filch_timer_start(pool, nullptr, increment, &ticks, MILLISECOND, 0));
    WAIT_UNTIL(ticks == 1);
    gate_open(&closed);
    gate_open(&reading);
    join_thread(reader);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void use_bp(void *runs)
{
    REQUIRE(!urcu_bp_read_ongoing());
    urcu_bp_read_lock();
    REQUIRE_OK(filch_submit(nullptr, increment, runs));
    urcu_bp_read_unlock();
    urcu_bp_synchronize_rcu();
}

TEST(tasks_run_outside_read_sections_and_may_wait_for_grace_periods)
{
    atomic_int runs = 0;
    filch_pool *pool = POOL(.parallelism = 2);
    submit_many(pool, use_bp, &runs, 20);
    churn(pool);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(runs, 20);
}

static void register_with_memb(void *context, unsigned index)
{
    (void)context, (void)index;
    urcu_memb_register_thread();
}

static void unregister_from_memb(void *context, unsigned index)
{
    (void)context, (void)index;
    urcu_memb_unregister_thread();
}

static void use_memb(void *runs)
{
    urcu_memb_read_lock();
    increment(runs);
    urcu_memb_read_unlock();
    urcu_memb_synchronize_rcu();
}

TEST(host_may_register_its_threads_and_the_workers_with_memb)
{
    atomic_int runs = 0;
    urcu_memb_register_thread();
    filch_pool *pool = POOL(.parallelism = 2, .on_worker_start = register_with_memb,
                            .on_worker_exit = unregister_from_memb);
    submit_many(pool, use_memb, &runs, 20);
    churn(pool);
    REQUIRE_OK(filch_pool_destroy(pool));
    urcu_memb_unregister_thread();
    REQUIRE_EQ(runs, 20);
}

/* A sanitizer's own locks are not safe against fork() while other threads run. */
#if !UNDER_SANITIZER
static void churn_in_a_new_pool(void *unused)
{
    (void)unused;
    filch_pool *pool = POOL(.parallelism = 2);
    churn(pool);
    sleep_ns(5 * MILLISECOND);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void install_bp_fork_handlers(void)
{
    REQUIRE_OK(
        pthread_atfork(urcu_bp_before_fork, urcu_bp_after_fork_parent, urcu_bp_after_fork_child));
}

enum { NO_HANDLERS, HANDLERS_FIRST, HANDLERS_LAST, HANDLER_CASES };

TEST_EACH(fork_works_with_or_without_the_hosts_own_handlers, handlers, HANDLER_CASES)
{
    gate reading = GATE_CLOSED;
    atomic_int runs = 0;
    if (handlers == HANDLERS_FIRST)
        install_bp_fork_handlers();
    filch_pool *pool = POOL(.parallelism = 2);
    if (handlers == HANDLERS_LAST)
        install_bp_fork_handlers();
    for (int round = 0; round < 10; round++) {
        submit_many(pool, submit_burst, &runs, 5);
        require_child_succeeds(churn_in_a_new_pool, nullptr);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(runs, 10 * 5 * 20000);

    pthread_t reader = spawn_thread(read_until_released, &reading);
    WAIT_UNTIL(reading.arrived == 1);
    require_child_succeeds(churn_in_a_new_pool, nullptr);
    gate_open(&reading);
    join_thread(reader);
}
#endif
