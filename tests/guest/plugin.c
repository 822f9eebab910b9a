/* A plug-in that uses a pool and destroys it. */
#include <filch.h>

FILCH_TASK(long, fib, (int, n))
{
    if (n < 2)
        return n;
    FILCH_FORK(fib, n - 1);
    long b = FILCH_CALL(fib, n - 2);
    return FILCH_JOIN(fib) + b;
}

static void compute(void *answer)
{
    *(long *)answer = FILCH_RUN(nullptr, fib, 15);
}

static long work(void)
{
    filch_pool *pool;
    long answer = 0;
    if (filch_pool_create(&pool, &(filch_config){.parallelism = 2}) != 0)
        return -1;
    long own = FILCH_RUN(pool, fib, 10);
    if (filch_submit(pool, compute, &answer) != 0 || filch_pool_destroy(pool) != 0)
        return -1;
    return answer + own;
}

/* A variable, since ISO C cannot turn dlsym's result into a function pointer. */
__attribute__((visibility("default"))) long (*const plugin_work)(void) = work;
