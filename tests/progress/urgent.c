/* Timers and urgent tasks get a thread while long work holds every slot. */
#include "parallel/every_algorithm.h"
#include "task/every_wait.h"

enum { SLOTS = 2, STEPS = 500 };

static filch_pool *pool;
static atomic_int served, slow_steps;

/* All the steps together would take many seconds. */
static void compute_unless_served(void *unused)
{
    (void)unused;
    if (served || filch_cancelled())
        return;
    slow_steps++;
    for (int64_t end = now_ns() + 20 * MILLISECOND; !served && now_ns() < end;)
        yield_now_and_then();
}

static job long_job(algorithm by)
{
    pool = POOL(.parallelism = SLOTS);
    return (job){.by = by, .pool = pool, .count = STEPS, .step = compute_unless_served};
}

static void *complete_as_a_caller(void *work)
{
    job_complete(work);
    return nullptr;
}

typedef enum { DELAYED, HIGH_PRIORITY, PERIODIC, PLAIN, URGENCIES } urgency;

static void submit_urgent(urgency kind, filch_fn fn, void *arg)
{
    static const filch_task_options options[URGENCIES] = {
        [DELAYED] = {.delay_ns = MILLISECOND}, [HIGH_PRIORITY] = {.priority = FILCH_PRIORITY_HIGH}};
    if (kind == PERIODIC)
        REQUIRE_OK(filch_timer_start(pool, nullptr, fn, arg, MILLISECOND, MILLISECOND));
    else
        REQUIRE_OK(filch_submit_with(pool, fn, arg, &options[kind]));
}

TEST_EACH(urgent_task_runs_before_an_algorithm_is_out_of_work, variant, 2 * ALGORITHMS)
{
    job work = long_job((algorithm)(variant / 2));
    pthread_t caller = spawn_thread(complete_as_a_caller, &work);
    WAIT_UNTIL(slow_steps >= SLOTS);
    submit_urgent(variant % 2 ? PLAIN : DELAYED, increment, &served);
    join_thread(caller);
    REQUIRE_LE(slow_steps, STEPS / 2);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST_EACH(urgent_task_runs_before_a_tasks_loop_is_out_of_work, kind, URGENCIES)
{
    job work = long_job(BY_LOOP);
    REQUIRE_OK(filch_submit(pool, job_complete, &work));
    WAIT_UNTIL(slow_steps >= SLOTS);
    submit_urgent((urgency)kind, increment, &served);
    REQUIRE_OK(filch_pool_wait(pool, FILCH_FOREVER));
    REQUIRE_LE(slow_steps, STEPS / 2);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(requests_keep_being_served_while_one_loop_runs)
{
    job work = long_job(BY_LOOP);
    REQUIRE_OK(filch_submit(pool, job_complete, &work));
    WAIT_UNTIL(slow_steps >= SLOTS);
    for (wait_kind kind = 0; kind < WAITS; kind++)
        start_and_await(kind, pool, do_nothing, nullptr, FILCH_FOREVER);
    served = 1;
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_LE(slow_steps, STEPS / 2);
}

static void cancel_group(void *group)
{
    filch_group_cancel(group);
}

TEST_EACH(timer_or_timeout_stops_a_long_algorithm, variant, 2 * STOPPABLE_ALGORITHMS)
{
    job work = long_job((algorithm)(BY_LOOP + variant / 2));
    bool by_timeout = variant % 2;
    filch_group_options options = {.timeout_ns = by_timeout ? 10 * MILLISECOND : 0};
    REQUIRE_OK(filch_group_create_with(pool, &work.group, &options));
    if (!by_timeout)
        REQUIRE_OK(filch_timer_start(pool, nullptr, cancel_group, work.group, 10 * MILLISECOND, 0));
    REQUIRE_EQ(job_run(&work), by_timeout ? -FILCH_EEXPIRED : -ECANCELED);
    REQUIRE_LE(slow_steps, STEPS / 2);
    REQUIRE_OK(filch_pool_destroy(pool));
    filch_group_destroy(work.group);
}

static void compute_until_served(void *unused)
{
    (void)unused;
    slow_steps++;
    SPIN_UNTIL(served);
}

/* The pause lets the pool give whatever thread it can spare to one more of them. */
static void fill_with_long_tasks(void)
{
    submit_many(pool, compute_until_served, nullptr, 4 * SLOTS);
    WAIT_UNTIL(slow_steps >= SLOTS);
    sleep_ns(40 * MILLISECOND);
}

TEST_EACH(urgent_task_overtakes_a_backlog_of_long_ones, variant, 2 * PLAIN)
{
    pool = POOL(.parallelism = SLOTS, .fifo = variant % 2);
    fill_with_long_tasks();
    submit_urgent((urgency)(variant / 2), increment, &served);
    WAIT_UNTIL(served);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(timer_fires_while_another_timers_task_computes)
{
    meeting both = {.expected = 2};
    pool = POOL(.parallelism = SLOTS);
    fill_with_long_tasks();
    submit_urgent(DELAYED, meet, &both);
    WAIT_UNTIL(both.arrived == 1);
    start_and_await(FOR_TIMER, pool, meet, &both, LONG_ENOUGH);
    served = 1;
    REQUIRE_OK(filch_pool_destroy(pool));
}

#ifndef PLAIN_POSIX /* there a worker that waits long for a CPU gets a stand-in */
TEST(thread_for_urgent_work_lets_in_no_more_long_tasks)
{
    pool = POOL(.parallelism = SLOTS);
    fill_with_long_tasks();
    for (int i = 0; i < 10; i++)
        start_and_await(FOR_TIMER, pool, do_nothing, nullptr, LONG_ENOUGH);
    REQUIRE_LE(slow_steps, SLOTS + 1);
    served = 1;
    REQUIRE_OK(filch_pool_destroy(pool));
}
#endif

TEST(chosen_cap_leaves_no_thread_for_urgent_work)
{
    atomic_int runs = 0;
    pool = fixed_pool(SLOTS);
    fill_with_long_tasks();
    submit_urgent(DELAYED, increment, &runs);
    submit_urgent(HIGH_PRIORITY, increment, &runs);
    sleep_ns(40 * MILLISECOND);
    REQUIRE_EQ(runs, 0);
    served = 1;
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(runs, 2);
}

TEST_EACH(default_cap_leaves_a_thread_for_urgent_work_alone, is_timer, 2)
{
    gate closed = GATE_CLOSED;
    pool = POOL(.parallelism = SLOTS);
    submit_many(pool, gate_pass, &closed, FILCH_MAX_WORKERS);
    WAIT_UNTIL(stats_of(pool).saturations > 0);
    int cap = (int)stats_of(pool).workers_alive;
    WAIT_UNTIL(closed.arrived == cap);
    filch_task_options timer = {.delay_ns = MILLISECOND}, high = {.priority = FILCH_PRIORITY_HIGH};
    for (int round = 1; round <= 10; round++) {
        REQUIRE_OK(filch_submit_with(pool, increment, &served, is_timer ? &timer : &high));
        WAIT_UNTIL(served == round);
    }
    REQUIRE_EQ(closed.arrived, cap);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}
