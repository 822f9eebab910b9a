/* The process's trace: which pools it covers, and when their events go to its file. */
#ifndef FILCH_TRACE_TRACE_H
#define FILCH_TRACE_TRACE_H

#include "trace/census.h"

/* Before the pool has threads. The first pool starts the trace that FILCH_TRACE asks for. */
void trace_attach(struct traced_pool *pool, struct scheduler *scheduler, const char *name,
                  unsigned parallelism);
/* Once no thread is in the pool: writes its events, and frees its logs. */
void trace_detach(struct traced_pool *pool);

#endif
