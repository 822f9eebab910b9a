/* co_await on a future, and coroutines that return one. */
#include "helpers.hpp"

namespace {
/* A coroutine type that knows nothing of filch. */
struct detached {
    struct promise_type {
        detached get_return_object() { return {}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() { std::terminate(); }
    };
};

detached store_result(filch::future<int> awaited, int &result)
{
    try {
        result = co_await awaited;
    } catch (const fault &thrown) {
        result = -thrown.number;
    } catch (const std::system_error &thrown) {
        result = -thrown.code().value();
    }
}

filch::future<long> fib_by_awaiting(int n)
{
    if (n < 2)
        co_return co_await filch::submit([](long leaf) { return leaf; }, n);
    auto a = fib_by_awaiting(n - 1), b = fib_by_awaiting(n - 2);
    long first = co_await a;
    co_return first + co_await std::move(b);
}

filch::future<void> count_after(filch::future<void> awaited, counted, int &count)
{
    co_await awaited;
    count++;
}
} // namespace

TEST_EACH(any_coroutine_may_await_a_result_or_an_exception, is_ready, 2)
{
    filch::pool pool;
    filch::promise<int> kept(pool), failed(pool);
    auto settle = [&] {
        kept.set_value(4), failed.set_exception(std::make_exception_ptr(fault{5}));
    };
    int value = 0, error = 0;
    if (is_ready)
        settle();
    store_result(kept.get_future(), value);
    store_result(failed.get_future(), error);
    REQUIRE_EQ(value, is_ready ? 4 : 0);
    settle();
    pool.wait();
    REQUIRE(value == 4 && error == -5);
}

TEST_EACH(coroutines_nest_and_hold_no_thread, extra_workers, 2)
{
    filch::pool pool(size_t(1 + extra_workers));
    REQUIRE_EQ(pool.submit(fib_by_awaiting, 15).get().get(), 610);
}

TEST_EACH(a_coroutine_ends_and_is_freed_however_its_wait_ends, way, 5)
{
    filch::pool pool;
    filch::promise<void> awaited(pool);
    int count = 0;
    auto whole = count_after(awaited.get_future(), counted(), count);
    if (way == 0) {
        awaited.set_value();
        whole.get();
    } else if (way == 1) {
        awaited.set_exception(std::make_exception_ptr(fault{2}));
        REQUIRE_EQ(fault_of([&] { whole.get(); }), 2);
    } else {
        if (way == 2)
            pool.pause();
        else if (way == 3)
            pool.shutdown();
        else
            REQUIRE(whole.cancel());
        awaited.set_value();
        pool.shutdown(way == 2 ? FILCH_DISCARD : FILCH_DRAIN);
        REQUIRE_EQ(error_of([&] { whole.get(); }), ECANCELED);
    }
    REQUIRE_EQ(count, way == 0);
    REQUIRE_EQ(counted::alive, 0);
}

TEST(awaiting_in_a_pool_that_is_shut_down_throws)
{
    filch::pool pool;
    filch::promise<int> late(pool);
    pool.shutdown();
    int result = 0;
    store_result(late.get_future(), result);
    REQUIRE_EQ(result, -ESHUTDOWN);
}
