/* The parts of a dump. Nothing in them may take a lock, allocate, or use thread-local storage. */
#ifndef FILCH_OBSERVE_DUMP_H
#define FILCH_OBSERVE_DUMP_H

#include "observe/likeness.h"
#include "observe/stats.h"

void dump_worker(struct output *out, struct worker *worker);
/* `queued` is the number in the pool's statistics. */
void dump_queues(struct output *out, struct scheduler *scheduler, uint64_t queued);

static inline void put_count(struct output *out, const char *before, uint64_t count,
                             const char *after)
{
    put(out, before);
    put_number(out, count);
    put(out, after);
}

#endif
