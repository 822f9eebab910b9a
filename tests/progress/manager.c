/* Timers fire and the pool grows, however long the program's own code takes on a pool's thread. */
#include "parallel/every_algorithm.h"
#include "task/every_wait.h"

static filch_pool *pool;
static gate stall = GATE_CLOSED;
static pthread_key_t key;

static void require_pool_to_serve(void)
{
    gate closed = GATE_CLOSED;
    start_and_await(FOR_TIMER, pool, do_nothing, nullptr, LONG_ENOUGH);
    occupy(pool, &closed, 4);
    gate_open(&closed);
    WAIT_UNTIL(stats_of(pool).workers_busy <= 1);
    gate_open(&stall);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void set_key(void *value)
{
    REQUIRE_OK(pthread_setspecific(key, value));
}

TEST(slow_thread_local_destructor_holds_up_nothing)
{
    pool = POOL(.idle_timeout_ms = 1);
    REQUIRE_OK(pthread_key_create(&key, gate_pass));
    run_on_worker(pool, set_key, &stall);
    WAIT_UNTIL(stall.arrived == 1);
    require_pool_to_serve();
}

static void use_pool(void *finished)
{
    for (wait_kind kind = 0; kind < WAITS; kind++)
        start_and_await(kind, pool, do_nothing, nullptr, FILCH_FOREVER);
    job_complete(&(job){.by = BY_LOOP, .pool = pool, .count = 100, .step = do_nothing});
    atomic_store((atomic_int *)finished, 1);
}

TEST_EACH(thread_local_destructor_may_use_the_pool, has_one_worker, 2)
{
    atomic_int finished = 0;
    pool = POOL(.idle_timeout_ms = 1, .max_workers = (unsigned)has_one_worker);
    REQUIRE_OK(pthread_key_create(&key, use_pool));
    REQUIRE_OK(filch_submit(pool, set_key, &finished));
    WAIT_UNTIL(finished);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void stall_the_first(void *unused, unsigned index)
{
    static atomic_int calls;
    (void)unused, (void)index;
    if (calls++ == 0)
        gate_pass(&stall);
}

TEST_EACH(slow_hook_holds_up_nothing, at_exit, 2)
{
    pool = at_exit ? POOL(.parallelism = 2, .idle_timeout_ms = 1, .on_worker_exit = stall_the_first)
                   : POOL(.parallelism = 2, .on_worker_start = stall_the_first);
    REQUIRE_OK(filch_submit(pool, do_nothing, nullptr));
    WAIT_UNTIL(stall.arrived == 1);
    require_pool_to_serve();
}

static void stall_when_done(void *unused, int status)
{
    (void)unused;
    REQUIRE_EQ(status, -ECANCELED);
    gate_pass(&stall);
}

TEST(slow_done_of_a_task_whose_group_expired_holds_up_nothing)
{
    filch_group *group;
    pool = POOL(0);
    REQUIRE_OK(filch_group_create_with(pool, &group,
                                       &(filch_group_options){.timeout_ns = 20 * MILLISECOND}));
    filch_task_options options = {.group = group, .delay_ns = HOUR, .done = stall_when_done};
    REQUIRE_OK(filch_submit_with(pool, do_nothing, nullptr, &options));
    WAIT_UNTIL(stall.arrived == 1);
    require_pool_to_serve();
    filch_group_destroy(group);
}
