/* Promises, recover, when_all and when_any. */
#include "helpers.hpp"

namespace {
using parts_of_int = std::vector<filch::future<int>>;

int echo_or_throw(int number)
{
    return number < 0 ? throw fault{-number} : number;
}

parts_of_int submit_each(filch::pool &pool, std::initializer_list<int> numbers)
{
    parts_of_int parts;
    for (int number : numbers)
        parts.push_back(pool.submit(echo_or_throw, number));
    return parts;
}

int number_of(const std::exception_ptr &thrown)
{
    return fault_of([&] { std::rethrow_exception(thrown); });
}
} // namespace

TEST(a_promise_gives_a_value_an_exception_or_a_cancellation)
{
    filch::pool pool;
    filch::promise<std::unique_ptr<int>> kept(pool);
    auto doubled = kept.get_future().then([](std::unique_ptr<int> n) { return 2 * *n; });
    REQUIRE(!doubled.ready());
    REQUIRE(kept.set_value(boxed(4)));
    REQUIRE(!kept.set_value(boxed(5)));
    REQUIRE_EQ(doubled.get(), 8);

    filch::promise<void> failed(pool);
    REQUIRE_EQ(error_of([&] { failed.set_exception(nullptr); }), EINVAL);
    REQUIRE(failed.set_exception(std::make_exception_ptr(fault{3})));
    REQUIRE(!failed.set_value());
    REQUIRE_EQ(fault_of([&] { failed.get_future().get(); }), 3);

    int target = 0;
    filch::promise<int &> reference;
    reference.set_value(target);
    REQUIRE(&reference.get_future().get() == &target);

    auto broken = filch::promise<int>(pool).get_future();
    REQUIRE_EQ(error_of([&] { broken.get(); }), ECANCELED);
    pool.shutdown();
    REQUIRE_EQ(error_of([&] { filch::promise<int>{pool}; }), ESHUTDOWN);
}

TEST(a_value_that_nobody_takes_from_a_promise_is_freed)
{
    {
        filch::promise<counted> cancelled, unread, moved;
        REQUIRE(cancelled.get_future().cancel());
        REQUIRE(!cancelled.set_value({}));
        REQUIRE(unread.set_value({}));
        auto outliving = moved.get_future();
        moved = std::move(unread);
        REQUIRE_EQ(error_of([&] { outliving.get(); }), ECANCELED);
    }
    REQUIRE_EQ(counted::alive, 0);
}

TEST(one_of_the_threads_that_race_for_a_promise_wins)
{
    std::vector<filch::promise<std::string>> promises(SCALED(20000));
    std::vector<char> winners(promises.size());
    std::atomic<size_t> arrivals{0}, wins{0};
    auto race = [&](char letter) {
        for (size_t i = 0; i < promises.size(); i++) {
            std::string text(40, letter);
            if (i % 1000 == 0)
                for (arrivals++; arrivals < 2 * (i / 1000 + 1);)
                    std::this_thread::yield();
            if (promises[i].set_value(std::move(text)))
                winners[i] = letter, wins++;
        }
    };
    std::thread other(race, 'a');
    race('b');
    other.join();
    REQUIRE_EQ(wins, promises.size());
    for (size_t i = 0; i < promises.size(); i++)
        REQUIRE(promises[i].get_future().get() == std::string(40, winners[i]));
}

TEST(recover_handles_errors_and_passes_results_on)
{
    filch::pool pool;
    REQUIRE_EQ(pool.submit(echo_or_throw, 1).recover(number_of).get(), 1);
    REQUIRE_EQ(pool.submit(echo_or_throw, -2).then(echo_or_throw).recover(number_of).get(), 2);

    auto rethrown = pool.submit([] { throw fault{3}; }).recover([](const std::exception_ptr &e) {
        throw fault{number_of(e) + 1};
    });
    REQUIRE_EQ(fault_of([&] { rethrown.get(); }), 4);

    auto broken = filch::promise<int>(pool).get_future().recover(
        [](const std::exception_ptr &e) { return error_of([&] { std::rethrow_exception(e); }); });
    REQUIRE_EQ(broken.get(), ECANCELED);
}

TEST(a_refused_continuation_leaves_the_future_as_it_was)
{
    filch::pool pool;
    auto result = pool.submit(echo_or_throw, 5);
    pool.shutdown();
    REQUIRE_EQ(error_of([&] { result.then(echo_or_throw); }), ESHUTDOWN);
    REQUIRE_EQ(result.get(), 5);
}

TEST(when_all_gives_the_results_in_order_or_the_first_exception)
{
    filch::pool pool;
    std::vector<int> all = filch::when_all(submit_each(pool, {3, 1, 2})).get();
    REQUIRE(all == std::vector<int>({3, 1, 2}));
    REQUIRE(filch::when_all(parts_of_int()).get().empty());
    REQUIRE_EQ(fault_of([&] { filch::when_all(submit_each(pool, {1, -2, -3})).get(); }), 2);

    auto size =
        filch::when_all(submit_each(pool, {1, -4})).then([](const auto &v) { return v.size(); });
    REQUIRE_EQ(fault_of([&] { size.get(); }), 4);
}

TEST(when_all_outwaits_every_part_of_any_type)
{
    filch::pool pool;
    filch::promise<void> last;
    std::vector<filch::future<void>> parts;
    parts.push_back(pool.submit([] { throw fault{1}; }));
    parts.push_back(last.get_future());
    filch::future<void> all = filch::when_all(std::move(parts));
    pool.wait();
    REQUIRE(!all.ready());
    last.set_value();
    REQUIRE_EQ(fault_of([&] { all.get(); }), 1);

    int target = 0;
    auto [box, nothing, reference] =
        filch::when_all(pool.submit(boxed, 7), pool.submit([] {}),
                        filch::submit([&]() -> int & { return target; }))
            .get();
    REQUIRE(*box == 7 && &reference == &target);
}

TEST(a_task_gathers_its_parts_on_one_worker)
{
    filch::pool pool(1);
    auto gather = [&] { return filch::when_all(submit_each(pool, {1, 2})).get().back(); };
    REQUIRE_EQ(pool.submit(gather).get(), 2);
}

TEST(parts_may_outlive_their_pool)
{
    auto pool = std::make_unique<filch::pool>();
    parts_of_int parts = submit_each(*pool, {1, 2});
    pool.reset();
    REQUIRE_EQ(filch::when_all(std::move(parts)).get().back(), 2);
}

TEST_EACH(when_any_gives_the_first_to_end_while_the_pool_is_held_up, throws, 2)
{
    filch::pool pool;
    pool.pause();
    filch::promise<int> quick(pool);
    parts_of_int parts = submit_each(pool, {10, 12});
    parts.insert(parts.begin() + 1, quick.get_future());
    auto any = filch::when_any(std::move(parts));
    REQUIRE(!any.ready());
    if (throws) {
        quick.set_exception(std::make_exception_ptr(fault{6}));
        REQUIRE_EQ(fault_of([&] { any.get(); }), 6);
        return;
    }
    quick.set_value(11);
    auto [index, value, rest] = any.get();
    REQUIRE(index == 1 && value == 11);
    pool.resume();
    REQUIRE(filch::when_all(std::move(rest)).get() == std::vector<int>({10, 12}));
    REQUIRE_EQ(error_of([] { filch::when_any(parts_of_int()); }), EINVAL);
}

TEST_EACH(cancelling_the_whole_cancels_its_parts, kind, 3)
{
    filch::pool pool(1);
    flag started, reported;
    parts_of_int parts;
    parts.push_back(pool.submit([&] {
        started.raise(), await_cancellation(), reported.await();
        return 0;
    }));
    parts.push_back(pool.submit([] { return REQUIRE(false), 0; }).then(echo_or_throw));
    started.await();
    auto cancel = [&](auto whole) {
        REQUIRE(whole.cancel());
        REQUIRE_EQ(error_of([&] { whole.get(); }), ECANCELED);
    };
    if (kind == 0)
        cancel(filch::when_all(std::move(parts)));
    else if (kind == 1)
        cancel(filch::when_any(std::move(parts)));
    else
        cancel(filch::when_all(std::move(parts)).then([](const auto &) {}));
    reported.raise();
    pool.wait();
}

TEST(cancelling_a_deep_tree_takes_no_deep_stack)
{
    filch::config config{};
    config.stack_size = 256 << 10;
    filch::pool pool(config);
    filch::promise<void> first(pool);
    auto whole = first.get_future();
    for (int i = 0; i < SCALED(50000); i++) {
        auto other = pool.submit_with({.delay = 1h}, [] {}).then([] {});
        whole = filch::when_all(std::move(other), std::move(whole)).then([](auto) {});
    }
    REQUIRE(pool.submit([&] { return whole.cancel(); }).get());
    REQUIRE(!first.set_value());
}
