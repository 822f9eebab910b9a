/* Where callables and results live, and when they die. */
#include "helpers.hpp"
#include "support/aligned.h"

#include <array>
#include <cstdlib>

namespace {
std::atomic<long> allocations;

filch::config counting_config()
{
    filch::config config{};
    config.allocator.allocate = [](void *, size_t size, size_t alignment) {
        allocations++;
        return aligned_allocate(size, alignment);
    };
    config.allocator.release = [](void *, void *block, size_t) { aligned_release(block); };
    return config;
}

/* Throws when it is copied or moved for the n-th time. */
struct brittle {
    int moves_left;
    std::atomic<int> *runs;
    counted instance;

    brittle(int moves, std::atomic<int> *counter) : moves_left(moves), runs(counter) {}
    brittle(const brittle &from) : moves_left(from.moves_left - 1), runs(from.runs)
    {
        if (moves_left == 0)
            throw fault{1};
    }
    void operator()() const { ++*runs; }
};

struct alignas(256) strict {
    int value;
    bool aligned() const
    {
        volatile auto address = reinterpret_cast<uintptr_t>(this); /* or the compiler assumes it */
        return address % alignof(strict) == 0;
    }
};
} // namespace

std::unique_ptr<int> boxed(int value)
{
    return std::make_unique<int>(value);
}

/* The sanitizers bring an operator new of their own. */
#if !UNDER_SANITIZER
__attribute__((noinline)) void *operator new(size_t size)
{
    allocations++;
    return std::malloc(size);
}

__attribute__((noinline)) void operator delete(void *block) noexcept
{
    std::free(block);
}

__attribute__((noinline)) void operator delete(void *block, size_t) noexcept
{
    std::free(block);
}
#endif

TEST(small_callables_are_not_allocated_one_by_one)
{
    constexpr long tasks = 10000;
    filch::pool pool(counting_config());
    filch::group group(pool);
    std::vector<filch::future<long>> results;
    results.reserve(tasks);
    std::array<long, 8> capture{1};
    long before = allocations;
    for (long i = 0; i < tasks; i++) {
        results.push_back(
            pool.submit([capture](long n) { return n + capture[0]; }, i).then([capture](long n) {
                return n - capture[0];
            }));
        pool.post([capture] { REQUIRE_EQ(capture[0], 1); });
        group.submit([capture] { REQUIRE_EQ(capture[0], 1); });
    }
    for (long i = 0; i < tasks; i++)
        REQUIRE_EQ(results[size_t(i)].get(), i);
    pool.wait();
    REQUIRE_LE(allocations - before, tasks / 10);
}

TEST(captures_die_before_the_waiter_returns)
{
    filch::pool pool;
    filch::group group(pool);
    for (int round = 0; round < 300; round++) {
        auto result = pool.submit([own = counted()](const counted &) {}, counted());
        result.wait();
        REQUIRE_EQ(counted::alive, 0);
        group.submit([own = counted()] {});
        group.wait();
        REQUIRE_EQ(counted::alive, 0);
        pool.post([own = counted()] {});
        pool.wait();
        REQUIRE_EQ(counted::alive, 0);
    }
}

TEST(discarded_tasks_free_their_captures)
{
    filch::pool pool;
    pool.pause();
    auto result = pool.submit([own = counted()] { REQUIRE(false); });
    pool.post([own = counted()] { REQUIRE(false); });
    REQUIRE_EQ(counted::alive, 2);
    pool.shutdown(FILCH_DISCARD);
    REQUIRE_EQ(counted::alive, 0);
    REQUIRE_EQ(error_of([&] { result.get(); }), ECANCELED);
    REQUIRE_EQ(error_of([&] { pool.submit([own = counted()] {}); }), ESHUTDOWN);
    REQUIRE_EQ(counted::alive, 0);
}

TEST(results_and_exceptions_that_nobody_takes_are_freed)
{
    {
        filch::pool pool;
        pool.submit([] { return counted(); });
        pool.submit([] { throw counted(); });
        pool.submit([] { return counted(); }).then([](const counted &) { return counted(); });
    }
    auto unwind = [] {
        filch::pool pool;
        pool.post([] { throw counted(); });
        throw fault{1};
    };
    REQUIRE_EQ(fault_of(unwind), 1);
    REQUIRE_EQ(counted::alive, 0);
}

TEST(a_copy_that_throws_reaches_the_submitter_and_nothing_runs)
{
    std::atomic<int> runs{0};
    int accepted = 0, refused = 0;
    {
        filch::pool pool;
        for (int moves = 1; moves < 6; moves++) {
            ++(fault_of([&] { pool.submit(brittle(moves, &runs)); }) ? refused : accepted);
            ++(fault_of([&] { pool.post(brittle(moves, &runs)); }) ? refused : accepted);
        }
    }
    REQUIRE_GE(refused, 4);
    REQUIRE_GE(accepted, 2);
    REQUIRE_EQ(runs, accepted);
    REQUIRE_EQ(counted::alive, 0);
}

TEST(large_and_strictly_aligned_objects_arrive_whole)
{
    filch::pool pool;
    std::array<int, 4000> large{};
    large.back() = 9;
    REQUIRE_EQ(pool.submit([large] { return large; }).get().back(), 9);
    for (int i = 0; i < 20; i++) {
        auto result = pool.submit([own = strict{i}] { return strict{own.aligned() * own.value}; });
        REQUIRE_EQ(result.get().value, i);
    }
}
