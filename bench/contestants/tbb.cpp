// oneTBB: task_arena::enqueue for submissions, parallel_invoke and task_group for forks.
#include "contestants/library.h"
#include "contestants/native.h"
#include "contestants/tbb_arena.hpp"

#include <tbb/parallel_invoke.h>
#include <tbb/task_group.h>

namespace {

bench_fn task;

tbb::task_arena &arena_of(void *pool)
{
    return static_cast<tbb_arena *>(pool)->arena;
}

void *create_pool(const bench_pool_config *config)
{
    task = config->task;
    return new tbb_arena(config->threads, false);
}

void submit(void *pool, void *arg)
{
    arena_of(pool).enqueue([arg] { task(arg); });
}

void destroy(void *pool)
{
    delete static_cast<tbb_arena *>(pool);
}

void *create_forks(unsigned threads)
{
    return new tbb_arena(threads, true);
}

void run(void *pool, bench_fn fn, void *arg)
{
    arena_of(pool).execute([=] { fn(arg); });
}

// parallel_invoke runs its last function at once and leaves the first to be stolen.
void join(bench_fn a, void *a_arg, bench_fn b, void *b_arg)
{
    tbb::parallel_invoke([=] { b(b_arg); }, [=] { a(a_arg); });
}

void each(bench_fn fn, void *items, size_t item_size, size_t count)
{
    if (count == 0)
        return;
    tbb::task_group group;
    for (size_t i = 1; i < count; i++)
        group.run([=] { fn(static_cast<char *>(items) + i * item_size); });
    group.run_and_wait([=] { fn(items); });
}

uint64_t fib(uint64_t n)
{
    if (n < 2)
        return n;
    uint64_t a = 0, b = 0;
    tbb::parallel_invoke([&] { a = fib(n - 1); }, [&] { b = fib(n - 2); });
    return a + b;
}

} // namespace

const bench_pool_ops bench_tbb_pool = {create_pool, submit, destroy};
const bench_fork_ops bench_tbb_forks = {create_forks, run, join, destroy, each};

void bench_tbb_fib(void *sized)
{
    auto *job = static_cast<sized_job *>(sized);
    job->answer = fib(job->size);
}
