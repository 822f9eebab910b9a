#include "proportion.h"

#include <math.h>
#include <string.h>

size_t proportion_size(const bench_sample *sample, size_t few, size_t many)
{
    size_t size = many;
    if (strcmp(sample->contestant, "filch-few") == 0)
        size = few;
    if (strcmp(sample->contestant, "filch-tenfold") == 0)
        size = 10 * many;
    /* The sizes are near the system's limits already, so --scale may only shrink them. */
    return (size_t)ceil((double)size * fmin(sample->scale, 1));
}

filch_pool *proportion_pool(const bench_sample *sample, filch_config config)
{
    filch_pool *pool;
    config.parallelism = sample->threads;
    BENCH_CHECK(filch_pool_create(&pool, &config));
    return pool;
}
