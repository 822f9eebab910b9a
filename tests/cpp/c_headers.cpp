/* The C headers, typed macros included, from C++. */
#include "helpers.hpp"

#include <thpool.h>

struct span {
    int begin, end;
};

FILCH_DECLARE(void, store, (long *, place), (long, value));

FILCH_DEFINE(void, store, (long *, place), (long, value))
{
    *place = value;
}

FILCH_TASK(long, sum, (span, range))
{
    int middle = (range.begin + range.end) / 2;
    if (middle == range.begin) {
        /* Both kinds of join share the fork stack. */
        return filch::join([] {}, [=] { return middle; }).second;
    }
    FILCH_FORK(sum, span{range.begin, middle});
    long right = FILCH_CALL(sum, span{middle, range.end});
    return FILCH_JOIN(sum) + right;
}

TEST(typed_tasks_compile_as_cpp)
{
    filch::pool pool(2);
    long total = 0;
    FILCH_RUN(nullptr, store, &total, FILCH_RUN(pool.native_handle(), sum, span{0, 10000}));
    REQUIRE_EQ(total, 49995000);
}

TEST(the_c_calls_take_lambdas)
{
    int value = 0;
    filch_task_options options{};
    options.done = [](void *arg, int status) { *static_cast<int *>(arg) += 1 + status; };
    REQUIRE_OK(filch_submit_with(
        nullptr, [](void *arg) { *static_cast<int *>(arg) = 10; }, &value, &options));
    REQUIRE_OK(filch_pool_wait(nullptr, FILCH_FOREVER));
    REQUIRE_EQ(value, 11);
}

TEST(thpool_links_from_cpp)
{
    REQUIRE(thpool_init(0) == nullptr);
}
