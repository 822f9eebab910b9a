/* Loops, reductions and sorts with lambdas, each against its serial equivalent. */
#include "helpers.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <deque>
#include <list>
#include <random>
#include <ranges>

namespace {
std::vector<int> random_numbers(size_t count, unsigned below)
{
    std::mt19937 random(below);
    std::vector<int> numbers(count);
    for (int &number : numbers)
        number = int(random() % below);
    return numbers;
}

template <class Range, class Less>
void require_stable_sort(Range range, Less less)
{
    Range expected = range;
    std::stable_sort(expected.begin(), expected.end(), less);
    filch::parallel_stable_sort(range.begin(), range.end(), less);
    REQUIRE(range == expected);
}

/* A sum whose k-th copy throws. */
struct brittle_sum {
    static inline std::atomic<int> copies_left;
    counted instance;
    long value = 0;

    brittle_sum() = default;
    brittle_sum(brittle_sum &&) = default;
    brittle_sum(const brittle_sum &from) : value(from.value)
    {
        if (--copies_left == 0)
            throw fault{8};
    }
    brittle_sum &operator=(const brittle_sum &) = default;
};
} // namespace

TEST(a_loop_visits_each_index_once)
{
    filch::pool pool(3);
    std::vector<int> visits(100000);
    filch::parallel_for(pool, 0, visits.size(), [&](size_t i) { visits[i]++; });
    filch::parallel_for(-50000, 50000, [&](auto lo, auto hi) {
        for (int i = lo + 50000; i < hi + 50000; i++)
            visits[size_t(i)]++;
    });
    REQUIRE_EQ(std::count(visits.begin(), visits.end(), 2), visits.size());
    filch::parallel_for(5, 5, [](int) { REQUIRE(false); });
    filch::parallel_for(1, -1, [](int) { REQUIRE(false); });
}

TEST(indices_may_span_their_whole_type)
{
    std::atomic<long long> length{0};
    filch::parallel_for(INT_MIN, INT_MAX, [&](int lo, int hi) { length += 0LL + hi - lo; });
    REQUIRE_EQ(length, UINT_MAX);
    length = 0;
    filch::parallel_for(int8_t(-128), int8_t(127), [&](int8_t i) { length += i; });
    REQUIRE_EQ(length, -255);
}

TEST(an_exception_stops_a_loop)
{
    filch::pool pool(3);
    std::atomic<int> calls{0};
    auto body = [&](int) {
        calls++;
        throw fault{7};
    };
    REQUIRE_EQ(fault_of([&] { filch::parallel_for(pool, 0, 1000000, body); }), 7);
    REQUIRE_LE(calls, 4);
}

TEST(a_loop_stops_with_its_group_and_that_is_no_failure)
{
    filch::group group;
    bool went_on = false;
    group.submit([&] {
        group.cancel();
        filch::parallel_for(0, 1000000, [](int) {});
        went_on = true;
    });
    REQUIRE(group.wait() == filch::group_status::cancelled);
    REQUIRE(!went_on);
}

TEST(reductions_and_sorts_stop_in_a_cancelled_task)
{
    filch::group group;
    std::vector<int> numbers = random_numbers(20000, 999);
    group.submit([&] {
        group.cancel();
        auto sum = [] { filch::parallel_reduce(0, 999999, 0, std::negate<>(), std::bit_xor<>()); };
        REQUIRE_EQ(error_of(sum), ECANCELED);
        REQUIRE_EQ(error_of([&] { filch::parallel_sort(numbers.begin(), numbers.end()); }),
                   ECANCELED);
    });
    REQUIRE(group.wait() == filch::group_status::cancelled);
}

TEST(an_exception_stops_the_inner_loops_of_siblings)
{
    filch::pool pool(2);
    flag inside;
    auto body = [&](int outer) {
        if (outer == 0) {
            inside.await();
            throw fault{7};
        }
        filch::parallel_for(0, 1000, [&](int) {
            inside.raise();
            await_cancellation();
        });
        REQUIRE(false);
    };
    REQUIRE_EQ(fault_of([&] { filch::parallel_for(pool, 0, 2, body); }), 7);
}

TEST(an_exception_that_a_body_catches_leaves_the_outer_loop_alone)
{
    auto fail = [](auto...) -> int { throw fault{1}; };
    std::atomic<int> caught{0};
    filch::parallel_for(0, 100, [&](int size) {
        std::vector<int> numbers(size_t(2 + size));
        caught += fault_of([&] { filch::parallel_for(0, 1 + size, fail); });
        caught += fault_of([&] { filch::parallel_reduce(0, 1 + size, 0, std::negate<>(), fail); });
        caught += fault_of([&] { filch::parallel_sort(numbers.begin(), numbers.end(), fail); });
    });
    REQUIRE_EQ(caught, 300);
}

TEST(a_reduction_keeps_order_and_takes_any_type)
{
    std::string expected;
    auto digits = [](int i) { return std::to_string(i); };
    for (int i = -5; i < 20000; i++)
        expected += digits(i);
    REQUIRE(filch::parallel_reduce(-5, 20000, std::string(), digits, std::plus<>()) == expected);
    REQUIRE(filch::parallel_reduce(0, 0, std::string(), digits, std::plus<>()).empty());

    auto add_length = [](int lo, int hi, int sum) { return sum + hi - lo; };
    REQUIRE_EQ(filch::parallel_reduce(0, 999999, 0, add_length, std::plus<>()), 999999);
}

TEST(a_sum_of_doubles_is_the_same_on_any_number_of_workers)
{
    auto sum_on = [](size_t workers) {
        filch::pool pool(workers);
        auto term = [](int i) { return 1.0 / i / i; };
        return filch::parallel_reduce(pool, 1, 300000, 0.0, term, std::plus<>());
    };
    REQUIRE(std::abs(sum_on(1) - 1.64493) < 1e-5);
    REQUIRE(sum_on(1) == sum_on(3));
}

TEST_EACH(an_exception_in_any_step_of_a_reduction_leaks_nothing, step, 3)
{
    brittle_sum::copies_left = step == 0 ? 2 : INT_MAX;
    auto fold = [&](int lo, int, brittle_sum sum) {
        return step == 1 && lo > 0 ? throw fault{8} : std::move(sum);
    };
    auto combine = [&](brittle_sum left, const brittle_sum &) {
        return step == 2 ? throw fault{8} : std::move(left);
    };
    REQUIRE_EQ(fault_of([&] { filch::parallel_reduce(0, 999999, brittle_sum(), fold, combine); }),
               8);
    REQUIRE_EQ(counted::alive, 0);
}

TEST_EACH(sorts_agree_with_the_standard_library, size, 4)
{
    filch::pool pool(3);
    std::vector<int> numbers =
        random_numbers(std::array<size_t, 4>{0, 1, 17, 20000}[size_t(size)], 999);
    std::vector<int> sorted = numbers, expected = numbers;
    std::sort(expected.begin(), expected.end());
    filch::parallel_sort(pool, sorted.begin(), sorted.end());
    REQUIRE(sorted == expected);

    auto by_last_digit = [](int a, int b) { return a % 10 < b % 10; };
    require_stable_sort(numbers, by_last_digit);
    require_stable_sort(std::deque<int>(numbers.begin(), numbers.end()), by_last_digit);
}

TEST(elements_that_cannot_move_as_bytes_are_sorted)
{
    std::vector<std::string> words;
    std::vector<std::unique_ptr<int>> owners;
    for (int number : random_numbers(5000, 99999)) {
        words.push_back(std::to_string(number));
        owners.push_back(boxed(number));
    }
    require_stable_sort(words, std::less<>());
    auto by_value = [](const auto &a, const auto &b) { return *a < *b; };
    filch::parallel_sort(owners.begin(), owners.end(), by_value);
    REQUIRE(std::is_sorted(owners.begin(), owners.end(), by_value));
}

TEST_EACH(a_comparison_that_throws_loses_no_element, round, 12)
{
    bool stable = round % 2;
    int last_comparison = round / 2 * 45000;
    std::vector<int> numbers = random_numbers(20000, 1000000), expected = numbers;
    std::atomic<int> comparisons{0};
    auto less = [&](int a, int b) {
        return ++comparisons > last_comparison ? throw fault{9} : a < b;
    };
    auto sort = [&] {
        if (stable)
            filch::parallel_stable_sort(numbers.begin(), numbers.end(), less);
        else
            filch::parallel_sort(numbers.begin(), numbers.end(), less);
    };
    REQUIRE_EQ(fault_of(sort), 9);
    std::sort(numbers.begin(), numbers.end());
    std::sort(expected.begin(), expected.end());
    REQUIRE(numbers == expected);
}

TEST(a_negative_bound_beside_an_unsigned_one_does_not_wrap)
{
    auto never = [](std::size_t) { REQUIRE(false); };
    filch::parallel_for(std::size_t{0}, -1, never);
    REQUIRE_EQ(error_of([&] { filch::parallel_for(-1, std::size_t{3}, never); }), EINVAL);
}

TEST(for_each_takes_containers_arrays_and_views)
{
    filch::pool pool(3);
    auto bump = [](int &number) { number++; };
    std::deque<int> deque(10000);
    std::list<int> list(1000);
    int array[3] = {};
    filch::parallel_for_each(pool, deque, bump);
    filch::parallel_for_each(list, bump);
    filch::parallel_for_each(array, bump);
    filch::parallel_for_each(std::vector<int>(), bump);
    REQUIRE_EQ(std::ranges::count(deque, 1) + std::ranges::count(list, 1), 11000);
    REQUIRE_EQ(std::ranges::count(array, 1), 3);

    std::atomic<int> sum{0};
    auto add = [&](int number) { sum += number; };
    auto hundred = std::views::iota(0, 100);
    filch::parallel_for_each(hundred, add);
    filch::parallel_for_each(hundred | std::views::filter([](int n) { return n % 2; }), add);
    REQUIRE_EQ(sum, 4950 + 2500);
    REQUIRE_EQ(fault_of([&] { filch::parallel_for_each(list, [](int n) { throw fault{n}; }); }), 1);
}

TEST(a_grain_sets_the_ranges)
{
    auto is_whole = [](int lo, int hi) { REQUIRE(lo % 7 == 0 && hi == lo + 7); };
    filch::parallel_for(0, 700, is_whole, {.grain = 7});
    auto count = [&](int lo, int hi, int sum) { return is_whole(lo, hi), sum + 1; };
    REQUIRE_EQ(filch::parallel_reduce(0, 700, 0, count, std::plus<>(), {.grain = 7}), 100);
}

TEST_EACH(an_algorithm_stops_with_the_group_of_its_options_or_with_its_caller, by_caller, 2)
{
    filch::pool pool, other;
    filch::group group(pool), callers(other);
    std::vector<int> numbers = random_numbers(20000, 999);
    callers.submit([&] {
        filch::loop_options options{.group = &group};
        (by_caller ? callers : group).cancel();
        auto never = [](auto...) { return REQUIRE(false), 0; };
        REQUIRE_EQ(error_of([&] { filch::parallel_for_each(numbers, never, options); }), ECANCELED);
        REQUIRE_EQ(error_of([&] { filch::parallel_reduce(0, 9, 0, never, never, options); }),
                   ECANCELED);
        auto sort = [&] {
            filch::parallel_sort(numbers.begin(), numbers.end(), std::less<>(), options);
        };
        REQUIRE_EQ(error_of(sort), ECANCELED);
    });
    callers.wait();
}
