#include "observe/reel.h"

#include <stdlib.h>

#include "scheduler/producer.h"

static size_t log_count(const struct scheduler *scheduler)
{
    return 1 + (size_t)table_count(&scheduler->producers);
}

static struct event_log *log_at(struct scheduler *scheduler, size_t index)
{
    return index ? &producer_at(scheduler, (unsigned)index - 1)->events : &scheduler->events;
}

void reel_forget_drops(struct scheduler *scheduler)
{
    for (size_t i = 0; i < log_count(scheduler); i++)
        log_at(scheduler, i)->dropped_before = counter_read(&log_at(scheduler, i)->dropped);
}

void reel_destroy_logs(struct scheduler *scheduler)
{
    for (size_t i = 0; i < log_count(scheduler); i++)
        event_log_destroy(log_at(scheduler, i));
}

static void open_strand(struct reel *reel, struct strand *strand, struct event_log *log)
{
    strand->log = log;
    strand->end = event_log_end(log);
    strand->start = event_log_start(log, strand->end);
    strand->complete_until = reel->until;
    uint64_t dropped = counter_read(&log->dropped) - log->dropped_before;
    /* A slow writer may count an event of the last trace after this one has begun. */
    if (!dropped || !event_log_is_refused(log))
        return;
    uint64_t refused_at = atomic_load_explicit(&log->refused_at, memory_order_relaxed);
    strand->complete_until = time_min((int64_t)(refused_at - reel->origin), reel->until);
    reel->complete_until = time_min(reel->complete_until, strand->complete_until);
    reel->dropped += dropped;
}

bool reel_open(struct reel *reel, struct scheduler *pool, uint64_t origin)
{
    size_t count = log_count(pool);
    *reel = (struct reel){.origin = origin,
                          .from = pool->traced_from,
                          .until = pool->traced_until,
                          .complete_until = pool->traced_until,
                          .count = count,
                          .strands = calloc(count, sizeof *reel->strands),
                          .heap = calloc(count, sizeof *reel->heap)};
    if (!reel->strands || !reel->heap)
        return false;
    for (size_t i = 0; i < count; i++)
        open_strand(reel, &reel->strands[i], log_at(pool, i));
    return true;
}

void reel_close(struct reel *reel, struct scheduler *scheduler)
{
    for (size_t i = 0; i < log_count(scheduler); i++)
        event_log_discard(log_at(scheduler, i), event_log_end(log_at(scheduler, i)));
    free(reel->strands);
    free(reel->heap);
}

/* A clock that is out of step between CPUs must not make a thread's time run backwards. */
void strand_advance(struct strand *strand, const struct reel *reel)
{
    while ((strand->event = event_log_next(&strand->cursor, strand->end))) {
        int64_t time = event_ticks_since(strand->event, reel->origin);
        if (time < 0)
            continue;
        if (time > strand->time)
            strand->time = time_min(time, reel->until);
        return;
    }
}

void strand_rewind(struct strand *strand, const struct reel *reel)
{
    strand->cursor = strand->start;
    strand->time = reel->from;
    strand_advance(strand, reel);
}

static void sift_down(struct reel *reel, size_t at)
{
    struct strand **heap = reel->heap, *moved = heap[at];
    for (size_t child; (child = 2 * at + 1) < reel->playing; at = child) {
        child += child + 1 < reel->playing && heap[child + 1]->time < heap[child]->time;
        if (moved->time <= heap[child]->time)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

struct strand *reel_rewind(struct reel *reel)
{
    reel->playing = 0;
    for (struct strand *strand = reel->strands; strand < reel->strands + reel->count; strand++) {
        strand_rewind(strand, reel);
        if (strand->event)
            reel->heap[reel->playing++] = strand;
    }
    for (size_t i = reel->playing / 2; i-- > 0;)
        sift_down(reel, i);
    return reel->playing ? reel->heap[0] : nullptr;
}

struct strand *reel_advance(struct reel *reel)
{
    strand_advance(reel->heap[0], reel);
    if (!reel->heap[0]->event)
        reel->heap[0] = reel->heap[--reel->playing];
    sift_down(reel, 0);
    return reel->playing ? reel->heap[0] : nullptr;
}
