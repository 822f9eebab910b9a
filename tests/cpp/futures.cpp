/* What submit accepts, and what its futures give. */
#include "helpers.hpp"

namespace {
int product(int a, int b)
{
    return a * b;
}

int seven()
{
    return 7;
}

struct account {
    int balance = 0;
    int deposit(int amount) { return balance += amount; }
};

template <class Call>
bool has_no_state(Call call)
{
    try {
        call();
    } catch (const std::future_error &thrown) {
        return thrown.code() == std::future_errc::no_state;
    }
    return false;
}
} // namespace

TEST(submit_takes_functions_lambdas_and_members)
{
    filch::pool pool(filch::config{});
    REQUIRE_EQ(pool.submit(product, 5, 3).get(), 15);
    REQUIRE_EQ(pool.submit(seven).get(), 7);
    REQUIRE_EQ(pool.submit([](auto a, auto b) { return a - b; }, 5, 3).get(), 2);
    REQUIRE_EQ(pool.submit(std::function<int()>(seven)).get(), 7);
    REQUIRE_EQ(filch::submit(&product, 2, 4).get(), 8);

    account own;
    REQUIRE_EQ(pool.submit(&account::deposit, &own, 10).get(), 10);
    REQUIRE_EQ(pool.submit(&account::deposit, std::ref(own), 10).get(), 20);
    REQUIRE_EQ(pool.submit(&account::deposit, own, 10).get(), 30);
    REQUIRE_EQ(own.balance, 20);
}

TEST(references_travel_both_ways)
{
    filch::pool pool;
    int value = 1;
    pool.submit([](int &target) { target = 2; }, std::ref(value)).get();
    REQUIRE_EQ(value, 2);
    REQUIRE(&pool.submit([&]() -> int & { return value; }).get() == &value);

    auto stateful = [calls = 0]() mutable { return ++calls; };
    pool.submit(std::ref(stateful)).get();
    pool.submit(stateful).get();
    REQUIRE_EQ(stateful(), 2);
}

TEST(captures_arguments_and_results_may_be_move_only)
{
    filch::pool pool;
    auto add = [own = boxed(40)](std::unique_ptr<int> more) mutable {
        *own += *more;
        return std::move(own);
    };
    REQUIRE_EQ(*pool.submit(std::move(add), boxed(2)).get(), 42);
}

TEST(get_throws_what_the_task_threw)
{
    filch::pool pool;
    auto failed = pool.submit([]() -> std::string { throw fault{3}; });
    failed.wait();
    REQUIRE_EQ(fault_of([&] { failed.get(); }), 3);
    REQUIRE_EQ(fault_of([&] { pool.submit([] { throw fault{4}; }).get(); }), 4);
    pool.wait();
}

TEST(a_future_gives_its_result_once)
{
    filch::future<int> result;
    REQUIRE(!result.valid() && has_no_state([&] { result.wait(); }));
    result = filch::submit(seven);
    REQUIRE(result.valid());
    REQUIRE_EQ(result.get(), 7);
    REQUIRE(!result.valid() && has_no_state([&] { result.get(); }));
}

TEST(timed_waits_take_any_duration_or_deadline)
{
    filch::pool pool;
    pool.pause();
    auto result = pool.submit(seven);
    constexpr auto timeout = std::future_status::timeout;
    REQUIRE(!result.ready());
    REQUIRE(result.wait_for(0s) == timeout);
    REQUIRE(result.wait_for(0.5ms) == timeout);
    REQUIRE(result.wait_for(std::chrono::hours::min()) == timeout);
    REQUIRE(result.wait_until(std::chrono::system_clock::now() + 1ms) == timeout);
    REQUIRE(result.wait_until(std::chrono::steady_clock::time_point::min()) == timeout);
    pool.resume();
    REQUIRE(result.wait_for(std::chrono::hours::max()) == std::future_status::ready);
    REQUIRE(result.wait_until(std::chrono::steady_clock::time_point::max()) != timeout);
    REQUIRE(result.ready());
    REQUIRE_EQ(result.get(), 7);
}

TEST(continuations_chain_through_any_types)
{
    filch::pool pool;
    int seen = 0;
    auto last = pool.submit(seven)
                    .then([](int n) { return boxed(n * 6); })
                    .then([&](std::unique_ptr<int> n) { seen = *n; })
                    .then([&] { return std::to_string(seen); })
                    .then(&std::string::size);
    REQUIRE_EQ(last.get(), 2);
    REQUIRE_EQ(seen, 42);
}

TEST(an_exception_skips_continuations)
{
    filch::pool pool;
    bool ran = false;
    auto last = pool.submit(seven).then([](int n) { throw fault{n}; }).then([&] { ran = true; });
    REQUIRE_EQ(fault_of([&] { last.get(); }), 7);
    REQUIRE(!ran);
}

TEST(a_cancelled_task_and_its_continuation_never_run)
{
    filch::pool pool;
    pool.pause();
    bool ran = false;
    auto first = pool.submit([&] { ran = true; });
    REQUIRE(first.cancel());
    REQUIRE(first.wait_for(0s) == std::future_status::ready);
    auto second = first.then([&] { ran = true; });
    REQUIRE(!first.valid());
    pool.resume();
    REQUIRE_EQ(error_of([&] { second.get(); }), ECANCELED);
    REQUIRE(!ran);
}

TEST(a_running_task_sees_its_cancellation)
{
    filch::pool pool;
    flag started;
    auto result = pool.submit([&] {
        started.raise();
        await_cancellation();
        return 1;
    });
    started.await();
    REQUIRE(!result.cancel());
    result.wait();
}

TEST(cancelling_the_end_of_a_chain_cancels_what_it_follows)
{
    filch::pool pool(1);
    flag started;
    auto never = [] { REQUIRE(false); };
    auto running = pool.submit([&] { started.raise(), await_cancellation(); }).then(never);
    auto queued = pool.submit(never).then(never).then(never);
    started.await();
    REQUIRE(queued.cancel());
    REQUIRE(running.cancel());
    pool.wait();
    REQUIRE_EQ(error_of([&] { queued.get(); }), ECANCELED);
}

TEST(nested_futures_finish_on_one_worker)
{
    filch::pool pool(1);
    auto outer = pool.submit([] { return filch::submit(seven).then(std::negate<>()).get(); });
    REQUIRE_EQ(outer.get(), -7);
}

TEST(a_task_that_waits_for_itself_keeps_its_future)
{
    filch::pool pool;
    pool.pause();
    flag refused;
    filch::future<int> own;
    own = pool.submit([&] {
        int error = error_of([&] { own.get(); });
        refused.raise();
        return error;
    });
    pool.resume();
    refused.await();
    REQUIRE_EQ(own.get(), EDEADLK);
}

TEST(a_future_outlives_its_pool)
{
    auto result = filch::pool().submit([] { return std::string(100, 'x'); });
    REQUIRE_EQ(result.get().size(), 100);
}

TEST(a_continuation_may_give_a_member_of_its_argument)
{
    struct letter {
        std::string text;
    };
    auto sent = filch::submit([] { return letter{std::string(100, 'x')}; });
    REQUIRE(sent.then(&letter::text).get() == std::string(100, 'x'));
}
