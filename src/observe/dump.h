/* The parts of a dump. Nothing in them may take a lock, allocate, or use thread-local storage. */
#ifndef FILCH_OBSERVE_DUMP_H
#define FILCH_OBSERVE_DUMP_H

#include "observe/output.h"
#include "task/inspect.h"

void dump_worker(struct output *out, struct scheduler *pool, unsigned index);
/* Writes nothing unless the producer's thread is outside the pool, and waits. */
void dump_outsider(struct output *out, const struct scheduler *pool, unsigned producer);
/* `queued` is the number in the pool's statistics. */
void dump_queues(struct output *out, const struct scheduler *pool, uint64_t queued);

void put_function(struct output *out, uintptr_t function);
/* Like `"resize" at program+0x1a40, group 0x55d0c8`. */
void put_task(struct output *out, const struct task_snapshot *task);

static inline void put_count(struct output *out, const char *before, uint64_t count,
                             const char *after)
{
    put(out, before);
    put_number(out, count);
    put(out, after);
}

#endif
