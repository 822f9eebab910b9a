/* No pool at all: the cost of the work itself. */
#include "contestants/library.h"

static void *create(unsigned threads)
{
    (void)threads;
    return nullptr;
}

static void run(void *pool, bench_fn fn, void *arg)
{
    (void)pool;
    fn(arg);
}

static void join(bench_fn a, void *a_arg, bench_fn b, void *b_arg)
{
    a(a_arg);
    b(b_arg);
}

static void destroy(void *pool)
{
    (void)pool;
}

const bench_fork_ops bench_serial_forks = {create, run, join, destroy};
