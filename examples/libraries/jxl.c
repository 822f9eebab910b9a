/* libjxl keeps a buffer per thread, so it wants a thread count first and a dense index with each
 * item. */
#include "adapters.h"

#include <jxl/parallel_runner.h>

typedef struct {
    JxlParallelRunFunction run;
    void *codec;
} batch;

static void run_items(void *ctx, unsigned index, size_t lo, size_t hi)
{
    const batch *all = ctx;
    for (size_t item = lo; item < hi; item++)
        all->run(all->codec, (uint32_t)item, index);
}

JxlParallelRetCode jxl_run_on_filch(void *pool, void *codec, JxlParallelRunInit init,
                                    JxlParallelRunFunction run, uint32_t begin, uint32_t end)
{
    unsigned threads = end - begin > 1 ? filch_pool_parallelism(pool) : 1;
    JxlParallelRetCode status = init(codec, threads);
    if (status != 0)
        return status;
    int error = filch_for_indexed(pool, begin, end, threads, run_items, &(batch){run, codec});
    return error ? JXL_PARALLEL_RET_RUNNER_ERROR : 0;
}
