#include "groups.h"

#include "contestants/native.h"
#include "support/tally.h"

#include <tbb/task_group.h>

void bench_tbb_fill_group(void *sized)
{
    tbb::task_group group;
    for (uint64_t number = 1; number <= static_cast<sized_job *>(sized)->size; number++)
        group.run([number] { tally_task(tally_number(number)); });
    group.wait();
}

static uint64_t fib(uint64_t n)
{
    if (n < 2)
        return n;
    uint64_t a = 0;
    tbb::task_group group;
    group.run([&] { a = fib(n - 1); });
    uint64_t b = fib(n - 2);
    group.wait();
    return a + b;
}

void bench_tbb_group_fib(void *sized)
{
    auto *job = static_cast<sized_job *>(sized);
    job->answer = fib(job->size);
}
