// A oneTBB arena of exactly so many threads, even if that is more than there are CPUs.
// Its stack size is left alone: set above the main thread's, it stops that thread from stealing.
#ifndef BENCH_TBB_ARENA_HPP
#define BENCH_TBB_ARENA_HPP

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

struct tbb_arena {
    // With `caller_helps`, one of the threads is whoever calls arena.execute.
    tbb_arena(unsigned threads, bool caller_helps)
        : limit(tbb::global_control::max_allowed_parallelism, threads + (caller_helps ? 0 : 1)),
          arena(static_cast<int>(threads), caller_helps ? 1 : 0)
    {
        arena.initialize();
    }

    tbb::global_control limit;
    tbb::task_arena arena;
};

#endif
