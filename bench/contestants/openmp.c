/* OpenMP tasks, on the compiler's own runtime: libgomp for gcc, libomp for clang.
 * clang 14 crashes on a function pointer that is captured implicitly, hence each `firstprivate`.
 */
#include "contestants/library.h"
#include "contestants/native.h"

static int team_size;

static void *create(unsigned threads)
{
    team_size = (int)threads;
    return nullptr;
}

static void run(void *pool, bench_fn fn, void *arg)
{
    (void)pool;
#pragma omp parallel num_threads(team_size) firstprivate(fn)
#pragma omp single nowait
    fn(arg);
}

/* The half that runs at once is an undeferred task, or its waits would also wait for `b`. */
static void join(bench_fn a, void *a_arg, bench_fn b, void *b_arg)
{
#pragma omp task firstprivate(b, b_arg)
    b(b_arg);
#pragma omp task firstprivate(a, a_arg) if (0)
    a(a_arg);
#pragma omp taskwait
}

static void each(bench_fn fn, void *items, size_t item_size, size_t count)
{
    for (size_t i = 0; i < count; i++) {
#pragma omp task firstprivate(fn)
        fn((char *)items + i * item_size);
    }
#pragma omp taskwait
}

static void destroy(void *pool)
{
    (void)pool;
}

const bench_fork_ops bench_openmp_forks = {create, run, join, destroy, each};

static uint64_t fib(uint64_t n)
{
    if (n < 2)
        return n;
    uint64_t a = 0;
#pragma omp task shared(a)
    a = fib(n - 1);
    uint64_t b = fib(n - 2);
#pragma omp taskwait
    return a + b;
}

void bench_openmp_fib(void *sized)
{
    sized_job *job = sized;
    job->answer = fib(job->size);
}
