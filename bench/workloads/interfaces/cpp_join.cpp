/* Fibonacci through filch::join, with lambdas that return their results. */
#include "contestants/native.h"
#include "support/fib.h"

#include <filch.hpp>

static long fib(int n)
{
    if (n < 2)
        return n;
    auto [a, b] = filch::join([n] { return fib(n - 2); }, [n] { return fib(n - 1); });
    return a + b;
}

/* As most people write it. */
static long fib_by_reference(int n)
{
    if (n < 2)
        return n;
    auto [a, b] = filch::join([&] { return fib_by_reference(n - 2); },
                              [&] { return fib_by_reference(n - 1); });
    return a + b;
}

template <long Fib(int)>
static void job(void *arg)
{
    auto *sized = static_cast<sized_job *>(arg);
    sized->answer = uint64_t(Fib(int(sized->size)));
}

static void run(bench_sample *sample)
{
    bench_time_fib(sample, 32);
}

/* clang-format off */
BENCH_WORKLOAD(cpp_join,
    .name = "cpp-join",
    .family = "interfaces",
    .summary = "fib(32) with a filch::join at every call",
    .metrics = {{"time", "ns/fork"}},
    .targets = {{BENCH_RATIO, 3, "rayon"}},
    .entries = {
        {"filch", run, job<fib>, "captures by value"},
        {"filch-ref", run, job<fib_by_reference>, "captures by reference"},
        {"tbb", BENCH_IF_TBB(run), BENCH_IF_TBB(bench_tbb_fib)},
        {"rayon", BENCH_IF_RAYON(run), BENCH_IF_RAYON(bench_rayon_fib)},
    })
/* clang-format on */
