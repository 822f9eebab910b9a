#include "support/work.h"

#include "support/system.h"

#include <math.h>

enum { TRIAL_STEPS = 100000, TRIALS = 10 };

__attribute__((noinline, aligned(64))) void bench_work(uint64_t steps)
{
    uint64_t a = 1, b = 2, c = 3, d = 4;
    for (uint64_t i = 0; i < steps; i++) {
        a ^= a << 13;
        b ^= b >> 7;
        c ^= c << 17;
        d ^= d >> 5;
        __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
    }
}

int64_t bench_exponential(uint64_t seed, double mean)
{
    double uniform = (double)((bench_hash(~seed) >> 11) + 1) * 0x1p-53;
    return (int64_t)(-mean * log(uniform));
}

uint64_t bench_steps_in(int64_t duration)
{
    double fastest = INFINITY;
    for (int trial = 0; trial < TRIALS; trial++) {
        int64_t start = bench_now();
        bench_work(TRIAL_STEPS);
        fastest = fmin(fastest, (double)(bench_now() - start));
    }
    return (uint64_t)fmax(1, round((double)duration * TRIAL_STEPS / fastest));
}
