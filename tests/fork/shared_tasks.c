#include "shared_tasks.h"

FILCH_DEFINE(long, fib, (int, n))
{
    if (n < 2)
        return n;
    FILCH_FORK(fib, n - 1);
    long b = FILCH_CALL(fib, n - 2);
    return FILCH_JOIN(fib) + b;
}

FILCH_DEFINE(void, apply, (filch_fn, fn), (void *, arg))
{
    fn(arg);
}

FILCH_DEFINE(int, leaves_from_even_level, (int, depth))
{
    if (depth == 0)
        return 1;
    FILCH_FORK(leaves_from_odd_level, depth - 1);
    int right = FILCH_CALL(leaves_from_odd_level, depth - 1);
    return FILCH_JOIN(leaves_from_odd_level) + right;
}
