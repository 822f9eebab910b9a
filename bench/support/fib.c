#include "support/fib.h"

#include "contestants/native.h"
#include "support/forking.h"

static uint64_t fib_by_loop(uint64_t n)
{
    uint64_t current = 0, next = 1;
    for (; n > 0; n--) {
        next += current;
        current = next - current;
    }
    return current;
}

static uint64_t forks_in(uint64_t n)
{
    return fib_by_loop(n + 1) - 1;
}

static void check(void *arg)
{
    sized_job *job = arg;
    bench_expect("fib", job->answer, fib_by_loop(job->size));
    job->answer = 0;
}

void bench_time_fib(bench_sample *sample, uint64_t usual_n)
{
    sized_job job = {2};
    while (forks_in(job.size) < bench_scaled(sample, forks_in(usual_n)))
        job.size++;
    sample->values[0] =
        bench_time_forks(sample, (bench_fork_job){&job, check, (double)forks_in(job.size)});
}
