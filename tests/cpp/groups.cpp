/* filch::group. */
#include "helpers.hpp"

using filch::group_status;

static long fib_by_groups(int n)
{
    if (n < 2)
        return n;
    long a = 0;
    filch::group group;
    group.submit([&] { a = fib_by_groups(n - 1); });
    long b = fib_by_groups(n - 2);
    group.wait();
    return a + b;
}

TEST_EACH(groups_nest, extra_workers, 2)
{
    filch::pool pool(size_t(1 + extra_workers));
    REQUIRE_EQ(pool.submit(fib_by_groups, 15).get(), 610);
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

TEST(an_exception_cancels_the_rest_until_the_group_is_reset)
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
    group.submit([&] { runs++; });
    REQUIRE_EQ(fault_of([&] { group.wait_for(1h); }), 5);
    REQUIRE_EQ(runs, 0);

    group.reset();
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
    REQUIRE(group.wait() == group_status::cancelled);
    group.reset();
    REQUIRE(group.wait() == group_status::done);
}

TEST(every_waiter_gets_the_exception)
{
    filch::group group;
    for (int round = 1; round <= 100; round++) {
        group.submit([round] { throw fault{round}; });
        auto wait = [&] { REQUIRE_EQ(fault_of([&] { group.wait(); }), round); };
        std::thread other(wait);
        wait();
        other.join();
        group.reset();
    }
}

TEST(a_group_with_tasks_cannot_be_reset)
{
    filch::group group;
    group.submit([&] { throw fault{error_of([&] { group.reset(); })}; });
    REQUIRE_EQ(fault_of([&] { group.wait(); }), EBUSY);
}

TEST(unwinding_past_a_group_cancels_it)
{
    filch::pool pool(1);
    auto unwind = [&] {
        flag started;
        filch::group group(pool);
        group.submit([&] {
            started.raise();
            await_cancellation();
            throw fault{2};
        });
        for (int i = 0; i < 1000; i++)
            group.submit([] { REQUIRE(false); });
        started.await();
        throw fault{1};
    };
    REQUIRE_EQ(fault_of(unwind), 1);
}

TEST(a_group_that_a_destructor_uses_during_unwinding_does_its_work)
{
    struct cleanup {
        std::atomic<int> &runs;
        ~cleanup()
        {
            filch::group group;
            for (int i = 0; i < 1000; i++)
                group.submit([this] { runs++; });
        }
    };
    std::atomic<int> runs{0};
    fault_of([&] {
        cleanup last{runs};
        throw fault{1};
    });
    REQUIRE_EQ(runs, 1000);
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

/* The body may see the discard an instant before the loop's own polling would. */
TEST(a_group_whose_loop_a_discard_cut_short_is_not_done)
{
    for (int round = 0; round < SCALED(300); round++) {
        filch::pool pool;
        filch::group group(pool);
        flag began;
        group.submit(
            [&] { filch::parallel_for(0, 1, [&](int) { began.raise(), await_cancellation(); }); });
        began.await();
        pool.shutdown(FILCH_DISCARD);
        REQUIRE(group.wait() == group_status::cancelled);
    }
}

TEST(a_failure_is_never_taken_for_the_timeout_of_a_wait)
{
    filch::group group;
    filch_group_fail(group.native_handle(), -ETIMEDOUT);
    REQUIRE_EQ(error_of([&] { group.wait(); }), FILCH_EEXPIRED);
    REQUIRE_EQ(error_of([&] { group.wait_for(1h); }), FILCH_EEXPIRED);
}

TEST(a_group_has_a_deadline_and_a_queue_bound)
{
    filch::pool pool;
    filch::group late(pool, {.timeout = 1ms});
    late.submit([] { filch::parallel_for(0, 9, [](int) { await_cancellation(); }); });
    REQUIRE_EQ(error_of([&] { late.wait(); }), FILCH_EEXPIRED);

    filch::group bounded(pool, {.queue_limit = 1});
    pool.pause();
    bounded.submit([] {});
    REQUIRE_EQ(error_of([&] { bounded.submit_with({.no_wait = true}, [] {}); }), EAGAIN);
    pool.resume();
}

TEST(a_group_may_choose_its_parent)
{
    filch::group outer, inner({.parent = &outer});
    outer.submit([&] {
        filch::group apart({.detached = true});
        outer.cancel();
        REQUIRE(apart.wait() == group_status::done);
    });
    outer.wait();
    REQUIRE(inner.wait() == group_status::cancelled);
}

TEST_EACH(a_closed_group_ends_as_its_wait_would, way, 4)
{
    filch::pool pool;
    pool.pause();
    auto group = std::make_unique<filch::group>(pool);
    group->submit([way, own = counted()] { way == 1 ? throw fault{4} : void(); });
    if (way == 2)
        group->cancel();
    else if (way == 3)
        filch_group_fail(group->native_handle(), -EIO);
    auto emptied = group->close();
    REQUIRE_EQ(error_of([&] { group->submit([] {}); }), ESHUTDOWN);
    group.reset();
    REQUIRE(!emptied.ready());
    pool.resume();
    if (way == 1)
        REQUIRE_EQ(fault_of([&] { emptied.get(); }), 4);
    else if (way == 3)
        REQUIRE_EQ(error_of([&] { emptied.get(); }), EIO);
    else
        REQUIRE(emptied.get() == (way == 0 ? group_status::done : group_status::cancelled));
    REQUIRE_EQ(counted::alive, 0);
}

TEST(a_group_may_be_closed_after_its_pool)
{
    filch::pool pool;
    filch::group group(pool);
    pool.shutdown();
    REQUIRE(group.close().get() == group_status::done);
}

TEST(a_group_that_its_own_task_destroys_still_works)
{
    filch::pool pool(1);
    auto group = std::make_unique<filch::group>(pool);
    int runs = 0;
    pool.pause();
    group->submit([&] { group.reset(); });
    group->submit([&] { runs++; });
    group->submit([handle = group->native_handle()] {
        filch_group_cancel(handle);
        filch::parallel_for(0, 9, [](int) {});
    });
    group->submit([&] { runs++; });
    pool.shutdown();
    REQUIRE_EQ(runs, 1);
}
