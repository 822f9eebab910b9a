// A oneTBB arena of exactly so many threads, even if that is more than there are CPUs.
#ifndef BENCH_TBB_ARENA_HPP
#define BENCH_TBB_ARENA_HPP

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

struct tbb_arena {
    // With `caller_helps`, one of the threads is whoever calls arena.execute.
    tbb_arena(unsigned threads, bool caller_helps)
        : limit(tbb::global_control::max_allowed_parallelism, threads + (caller_helps ? 0 : 1)),
          stack(tbb::global_control::thread_stack_size, std::size_t{64} << 20),
          arena(static_cast<int>(threads), caller_helps ? 1 : 0)
    {
        arena.initialize();
    }

    tbb::global_control limit, stack;
    tbb::task_arena arena;
};

#endif
