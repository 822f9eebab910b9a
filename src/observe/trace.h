/* The process's trace: which pools it covers, and when their events go to its file. */
#ifndef FILCH_OBSERVE_TRACE_H
#define FILCH_OBSERVE_TRACE_H

struct scheduler;

/* Once the pool is in the registry, and before it has threads. The first pool starts the trace that
 * FILCH_TRACE asks for. */
void trace_attach(struct scheduler *pool);
/* Once no thread is in the pool: writes its events, and frees its logs. Harmless if it was never
 * attached. */
void trace_detach(struct scheduler *pool);

#endif
