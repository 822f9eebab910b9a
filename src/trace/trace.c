#include "trace/trace.h"

void trace_attach(struct traced_pool *pool, struct scheduler *scheduler, const char *name,
                  unsigned parallelism)
{
    *pool = (struct traced_pool){.scheduler = scheduler, .name = name, .parallelism = parallelism};
}

void trace_detach(struct traced_pool *pool)
{
    pool->scheduler = NULL;
}
