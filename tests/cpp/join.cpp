/* filch::join, whose second half is run by the joiner, by a thief, or through the library. */
#include "helpers.hpp"

#include <array>

namespace {
enum path { from_outside, taken_back, stolen, paths };

/* Joins `a` and `b` so that `b` takes the given path. */
template <class A, class B>
auto join_by(int way, A a, B b)
{
    if (way == from_outside)
        return filch::join(std::move(a), std::move(b));
    filch::pool pool(way == stolen ? 2 : 1);
    flag taken;
    auto first = [&]() -> decltype(auto) {
        if (way == stolen)
            taken.await();
        return a();
    };
    auto second = [&]() -> decltype(auto) { return taken.raise(), b(); };
    return pool.run([&] {
        /* A thread's first join goes through the library; those inside it are inlined. */
        return filch::join([&] { return filch::join(first, std::move(second)); }, [] {}).first;
    });
}

long fib(int n)
{
    if (n < 2)
        return n;
    auto [a, b] = filch::join([n] { return fib(n - 1); }, [n] { return fib(n - 2); });
    return a + b;
}

/* Every leaf counts itself, and every seventh throws. */
void throwing_tree(int begin, int end, std::atomic<int> &leaves)
{
    int middle = (begin + end) / 2;
    if (middle != begin)
        filch::join([&] { throwing_tree(begin, middle, leaves); },
                    [&] { throwing_tree(middle, end, leaves); });
    else if (leaves++, begin % 7 == 3)
        throw fault{begin};
}

int one()
{
    return 1;
}
} // namespace

TEST_EACH(join_gives_both_results, way, paths)
{
    auto [text, number] =
        join_by(way, [] { return std::string(50, 'a'); }, [] { return boxed(2); });
    REQUIRE(text == std::string(50, 'a') && *number == 2);

    int target = 0;
    auto mixed = join_by(way, [] {}, [&]() -> int & { return target; });
    static_assert(std::is_same_v<decltype(mixed), std::pair<std::monostate, int &>>);
    REQUIRE(&mixed.second == &target);
}

TEST_EACH(both_halves_finish_before_an_exception_leaves, way, paths)
{
    bool finished = false;
    auto slow = [&] {
        std::this_thread::sleep_for(2ms);
        finished = true;
        return counted();
    };
    auto throws_1 = [] { throw fault{1}; };
    auto throws_2 = [] { throw fault{2}; };
    REQUIRE_EQ(fault_of([&] { join_by(way, throws_1, slow); }), 1);
    REQUIRE(std::exchange(finished, false));
    REQUIRE_EQ(fault_of([&] { join_by(way, slow, throws_2); }), 2);
    REQUIRE(finished);
    REQUIRE_EQ(fault_of([&] { join_by(way, throws_1, throws_2); }), 1);
    REQUIRE_EQ(counted::alive, 0);
}

TEST_EACH(joins_recurse, extra_workers, 4)
{
    filch::pool pool(size_t(1 + extra_workers));
    REQUIRE_EQ(pool.run([] { return fib(23); }), 28657);
    REQUIRE_EQ(fib(15), 610);
}

TEST(a_tree_of_exceptions_gives_the_leftmost_and_leaves_the_pool_sound)
{
    filch::pool pool(3);
    for (int round = 0; round < 10; round++) {
        std::atomic<int> leaves{0};
        REQUIRE_EQ(fault_of([&] { pool.run([&] { throwing_tree(0, 500, leaves); }); }), 3);
        REQUIRE_EQ(leaves, 500);
        REQUIRE_EQ(pool.run([] { return fib(12); }), 144);
    }
}

TEST(join_takes_any_callable_and_copies_no_named_one)
{
    auto check = [] {
        auto stateful = [calls = 0]() mutable { return ++calls; };
        filch::join(one, stateful);
        filch::join(stateful, &one);
        REQUIRE_EQ(stateful(), 3);
        REQUIRE_EQ(filch::join(one, [own = boxed(4)] { return *own; }).second, 4);
        REQUIRE_EQ(filch::join(one, [large = std::array<int, 99>{5}] { return large[0]; }).second,
                   5);
    };
    check();
    filch::join(check, check);
}

TEST(a_pool_that_is_shut_down_still_computes)
{
    filch::pool pool;
    pool.shutdown();
    REQUIRE_EQ(pool.run([] { return fib(10); }), 55);
}

TEST(join_takes_more_than_two)
{
    int target = 0;
    auto all = filch::join([&]() -> int & { return target; }, [] {}, [] { return boxed(3); }, one);
    static_assert(std::is_same_v<decltype(all),
                                 std::tuple<int &, std::monostate, std::unique_ptr<int>, int>>);
    REQUIRE(&std::get<0>(all) == &target && *std::get<2>(all) == 3 && std::get<3>(all) == 1);

    std::atomic<int> runs{0};
    auto throwing = [&](int number) { return [&runs, number] { runs++, throw fault{number}; }; };
    REQUIRE_EQ(fault_of([&] { filch::join(one, throwing(2), throwing(3), throwing(4)); }), 2);
    REQUIRE_EQ(runs, 3);
}
