/* FFTW hands over an array of jobs, and wants them all done on return. */
#include "adapters.h"

#include <fftw3.h>

typedef struct {
    void *(*work)(char *job);
    char *jobs;
    size_t job_size;
} batch;

static void run_jobs(void *ctx, size_t lo, size_t hi)
{
    const batch *all = ctx;
    for (size_t i = lo; i < hi; i++)
        all->work(all->jobs + i * all->job_size);
}

/* FFTW takes no error from here, and a plain loop has none to give: it always runs to its end. */
static void run_batch(void *(*work)(char *), char *jobs, size_t job_size, int count, void *pool)
{
    filch_for(pool, 0, (size_t)count, run_jobs, &(batch){work, jobs, job_size});
}

bool fftw_use_filch(filch_pool *pool)
{
    if (!fftw_init_threads())
        return false;
    fftw_threads_set_callback(run_batch, pool);
    fftw_plan_with_nthreads((int)filch_pool_parallelism(pool));
    return true;
}
