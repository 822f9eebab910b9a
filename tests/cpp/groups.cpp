/* filch::group. */
#include "helpers.hpp"

using filch::group_status;

static long fib(int n)
{
    if (n < 2)
        return n;
    long a = 0;
    filch::group group;
    group.submit([&] { a = fib(n - 1); });
    long b = fib(n - 2);
    group.wait();
    return a + b;
}

TEST_EACH(groups_nest, extra_workers, 2)
{
    filch::pool pool(size_t(1 + extra_workers));
    REQUIRE_EQ(pool.submit(fib, 15).get(), 610);
}

TEST(a_group_waits_when_it_is_destroyed)
{
    filch::pool pool;
    std::vector<int> squares(500);
    {
        filch::group group(pool);
        for (size_t i = 0; i < squares.size(); i++)
            group.submit([&](size_t n) { squares[n] = int(n * n); }, i);
    }
    for (size_t i = 0; i < squares.size(); i++)
        REQUIRE_EQ(squares[i], i * i);
}

TEST(an_exception_cancels_the_rest_and_the_group_is_reusable)
{
    filch::pool pool;
    filch_group_options serial{};
    serial.limit = 1;
    filch::group group(pool, serial);
    int runs = 0;
    pool.pause();
    group.submit([] { throw fault{5}; });
    group.submit([&] { runs++; });
    REQUIRE(group.wait_for(1ms) == group_status::timeout);
    pool.resume();
    REQUIRE_EQ(fault_of([&] { group.wait(); }), 5);
    REQUIRE_EQ(runs, 0);

    group.submit([&] { runs++; });
    REQUIRE(group.wait() == group_status::done);
    REQUIRE_EQ(runs, 1);
}

TEST(cancelling_a_group_is_no_error)
{
    filch::pool pool;
    filch::group group(pool);
    pool.pause();
    group.submit([own = counted()] { REQUIRE(false); });
    group.cancel();
    pool.resume();
    REQUIRE(group.wait() == group_status::cancelled);
    REQUIRE_EQ(counted::alive, 0);
}

TEST(an_exception_leaves_nested_groups)
{
    filch::group outer;
    outer.submit([] {
        filch::group inner;
        inner.submit([] { throw fault{6}; });
        inner.wait();
    });
    REQUIRE_EQ(fault_of([&] { outer.wait(); }), 6);
}

TEST(a_group_whose_loop_a_discard_cut_short_is_not_done)
{
    filch::pool pool;
    filch::group group(pool);
    std::atomic<bool> began{false};
    group.submit([&] {
        filch::parallel_for(0, 1, [&](int) {
            began = true;
            while (!filch::cancelled())
                std::this_thread::yield();
        });
    });
    while (!began)
        std::this_thread::yield();
    pool.shutdown(FILCH_DISCARD);
    REQUIRE(group.wait() == group_status::cancelled);
}

TEST(a_failure_that_reads_like_a_timeout_is_thrown_by_an_untimed_wait)
{
    filch::group group;
    filch_group_fail(group.native_handle(), -ETIMEDOUT);
    REQUIRE_EQ(error_of([&] { group.wait(); }), ETIMEDOUT);
}
