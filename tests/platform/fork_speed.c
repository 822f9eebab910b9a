/* Times a typed fork and its join on systems that filch-bench does not run on. It is no test. */
#include <filch.h>
#include <stdio.h>
#include <time.h>

enum { N = 34, FIB_N = 5702887, FORKS = 9227464, ROUNDS = 21 };

FILCH_TASK(int, fib, (int, n))
{
    if (n < 2)
        return n;
    FILCH_FORK(fib, n - 1);
    int second = FILCH_CALL(fib, n - 2);
    return FILCH_JOIN(fib) + second;
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(void)
{
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ns();
        if (FILCH_RUN(nullptr, fib, N) != FIB_N)
            return 1;
        double taken = now_ns() - start;
        if (round == 0 || taken < best)
            best = taken;
    }
    printf("%.2f ns a fork, with parallelism %u\n", best / FORKS, filch_pool_parallelism(nullptr));
    return 0;
}
