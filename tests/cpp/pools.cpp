/* filch::pool, and tasks without a future. */
#include "helpers.hpp"

extern "C" {
#include "support/process.h"
}

#include <numeric>

/* For pools that free themselves, which nobody else can join. */
static void await_end_of_pools()
{
    while (list_threads("filch", nullptr) > 0)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

TEST(the_destructor_drains_tasks_that_submit_more)
{
    std::atomic<int> runs{0};
    {
        filch::pool pool(2);
        pool.pause();
        for (int i = 0; i < 1000; i++)
            pool.post([&] { pool.post([&](int n) { runs += n; }, 1); });
    }
    REQUIRE_EQ(runs, 1000);
}

TEST(a_pool_that_its_own_task_destroys_still_drains)
{
    std::atomic<int> runs{0};
    flag queued;
    auto pool = std::make_unique<filch::pool>(1);
    pool->post([&] {
        queued.await();
        pool.reset();
    });
    for (int i = 0; i < 100; i++)
        pool->post([&, own = counted()] { runs++; });
    queued.raise();
    while (counted::alive)
        std::this_thread::yield();
    REQUIRE_EQ(runs, 100);
    await_end_of_pools();
}

TEST(a_posted_loop_that_a_discard_stops_has_not_failed)
{
    filch::pool pool;
    flag started;
    pool.post(
        [&] { filch::parallel_for(0, 9, [&](int) { started.raise(), await_cancellation(); }); });
    started.await();
    REQUIRE_EQ(error_of([&] { pool.shutdown(FILCH_DISCARD); }), 0);
}

TEST(a_pool_of_one_runs_tasks_in_order)
{
    filch::pool pool(1);
    std::vector<int> order, expected(1000);
    std::iota(expected.begin(), expected.end(), 0);
    for (int number : expected)
        pool.post([&order, number] { order.push_back(number); });
    pool.wait();
    REQUIRE(order == expected);
    REQUIRE_EQ(pool.parallelism(), 1);
    REQUIRE_EQ(pool.stats().tasks_run, 1000);
}

TEST(small_callables_run_as_plain_tasks)
{
    static std::atomic<int> total;
    filch::pool pool;
    pool.post([]() noexcept { total += 1; });
    pool.post([small = char(2)]() mutable noexcept { total += ++small; });
    pool.post([target = &total]() noexcept { return *target += 10; });
    pool.shutdown();
    REQUIRE_EQ(total, 14);
    REQUIRE_EQ(error_of([&] { pool.post([]() noexcept {}); }), ESHUTDOWN);
}

TEST(wait_throws_the_first_exception_of_posted_tasks_once)
{
    filch::pool pool(1);
    int runs = 0;
    for (int number = 1; number <= 3; number++)
        pool.post([&runs, number] {
            runs++;
            throw fault{number};
        });
    REQUIRE_EQ(fault_of([&] { pool.wait(); }), 1);
    REQUIRE_EQ(runs, 3);
    REQUIRE_EQ(fault_of([&] { pool.wait(); }), 0);
    pool.post([] { throw fault{4}; });
    REQUIRE_EQ(fault_of([&] { pool.shutdown(); }), 4);
}

TEST(exceptions_may_race_with_each_other_and_with_waiters)
{
    filch::pool pool(4);
    std::atomic<int> delivered{0};
    auto throw_and_wait = [&] {
        for (int round = 0; round < 200; round++) {
            pool.post([] { throw fault{1}; });
            pool.post([] { throw fault{1}; });
            try {
                pool.wait();
            } catch (const fault &) {
                delivered++;
            }
        }
    };
    std::thread other(throw_and_wait);
    throw_and_wait();
    other.join();
    REQUIRE_GE(delivered, 1);
}

TEST(errors_of_the_library_are_thrown)
{
    filch::config backwards{};
    backwards.min_workers = 3;
    backwards.max_workers = 2;
    REQUIRE_EQ(error_of([&] { filch::pool{backwards}; }), EINVAL);
    REQUIRE_EQ(error_of([] { filch::pool{SIZE_MAX / 2 + 2}; }), EINVAL);

    filch::pool pool;
    REQUIRE_EQ(error_of([&] { pool.resize(3, 2); }), EINVAL);
    REQUIRE_EQ(pool.submit([&] { return error_of([&] { pool.wait(); }); }).get(), EDEADLK);
}

TEST(options_reach_the_task)
{
    filch::config config{};
    config.queue_limit = 1;
    filch::pool pool(config);
    pool.pause();
    pool.post([] {});
    REQUIRE(!pool.wait_for(1ms));

    filch::task_options impatient, brief, late;
    impatient.no_wait = true;
    brief.wait = 1ms;
    late.delay = 1h;
    REQUIRE_EQ(error_of([&] { pool.post_with(impatient, [] {}); }), EAGAIN);
    REQUIRE_EQ(error_of([&] { pool.submit_with(brief, [] {}); }), ETIMEDOUT);
    pool.resume();
    REQUIRE(pool.wait_for(1h));

    auto delayed = pool.submit_with(late, [] {});
    REQUIRE(delayed.wait_for(2ms) == std::future_status::timeout);
    REQUIRE(delayed.cancel());
}

TEST(a_blocking_region_ends_with_its_scope)
{
    filch::pool pool;
    auto blocked = pool.submit([&] {
        unsigned inside = (filch::blocking(), pool.stats().workers_blocked);
        return std::pair(inside, pool.stats().workers_blocked);
    });
    REQUIRE(blocked.get() == std::pair(1u, 0u));
}

static void destroy_a_pool_from_within(int way)
{
    auto owner = std::make_shared<filch::pool>(1);
    filch::pool &pool = *owner, other(2);
    flag queued;
    auto last = pool.submit([&] {
        queued.await();
        flag stolen;
        if (way == 0)
            other.run([&] {
                filch::join([&] { stolen.await(); }, [&] { stolen.raise(), owner.reset(); });
            });
    });
    if (way == 1)
        REQUIRE(pool.submit([kept = std::move(owner)] {}).cancel());
    queued.raise();
    last.get();
}

TEST_EACH(a_pool_may_be_destroyed_wherever_its_task_leads, way, 2)
{
    destroy_a_pool_from_within(way);
    await_end_of_pools();
}

TEST(a_timed_shutdown_may_be_followed_by_a_discard)
{
    filch::pool pool;
    flag started;
    pool.post([&] {
        started.raise();
        await_cancellation();
        pool.post([] {}); /* refused, which is no failure of this task */
    });
    started.await();
    REQUIRE(!pool.shutdown_for(1ms));
    REQUIRE_EQ(error_of([&] { pool.post([] {}); }), ESHUTDOWN);
    REQUIRE(pool.shutdown_for(1h, FILCH_DISCARD));
}

TEST(the_default_pool_is_configured_before_its_first_use)
{
    filch::config config{};
    config.parallelism = 7;
    filch::configure_default_pool(config);
    REQUIRE_EQ(filch::submit([] { return filch_pool_parallelism(nullptr); }).get(), 7);
    REQUIRE_EQ(error_of([] { filch::configure_default_pool({}); }), EBUSY);
}

TEST(an_exception_goes_to_the_pool_or_group_of_its_own_task)
{
    filch::pool outer(1), inner(1);
    filch::group around(outer);
    around.submit([&] {
        filch::group within(outer);
        within.submit([] { throw fault{1}; });
        inner.post([] { throw fault{2}; });
        REQUIRE_EQ(fault_of([&] { within.wait(); }), 1);
        inner.run([] { throw fault{3}; });
    });
    outer.post([&] { filch::parallel_for(inner, 0, 9, [](int) { throw fault{4}; }); });
    REQUIRE_EQ(fault_of([&] { around.wait(); }), 3);
    REQUIRE_EQ(fault_of([&] { outer.wait(); }), 4);
    REQUIRE_EQ(fault_of([&] { inner.wait(); }), 2);
}
