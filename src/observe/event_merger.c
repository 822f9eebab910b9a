#include "observe/event_merger.h"

#include <stdlib.h>

#include "platform/platform.h"

static size_t log_count(const struct scheduler *pool)
{
    return 1 + (size_t)inspect_pool(pool).producers;
}

static struct event_log *log_at(struct scheduler *pool, size_t index)
{
    return index ? inspect_producer_log(pool, (unsigned)index - 1) : inspect_shared_log(pool);
}

void logs_forget_drops(struct scheduler *pool)
{
    for (size_t i = 0, count = log_count(pool); i < count; i++)
        log_at(pool, i)->dropped_before = counter_read(&log_at(pool, i)->dropped);
}

void logs_destroy(struct scheduler *pool)
{
    for (size_t i = 0, count = log_count(pool); i < count; i++)
        event_log_destroy(log_at(pool, i));
}

static void open_stream(struct event_merger *merger, struct event_stream *stream,
                        struct event_log *log)
{
    stream->log = log;
    stream->end = event_log_end(log);
    stream->start = event_log_start(log, stream->end);
    stream->complete_until = merger->until;
    uint64_t dropped = counter_read(&log->dropped) - log->dropped_before;
    /* A slow writer may count an event of the last trace after this one has begun. */
    if (!dropped || !event_log_is_refused(log))
        return;
    uint64_t refused_at = atomic_load_explicit(&log->refused_at, memory_order_relaxed);
    stream->complete_until = time_min((int64_t)(refused_at - merger->origin), merger->until);
    merger->complete_until = time_min(merger->complete_until, stream->complete_until);
    merger->dropped += dropped;
}

bool merger_open(struct event_merger *merger, struct scheduler *pool, uint64_t origin)
{
    size_t count = log_count(pool);
    const struct trace_window *window = inspect_trace_window(pool);
    *merger = (struct event_merger){.origin = origin,
                                    .from = window->from,
                                    .until = window->until,
                                    .complete_until = window->until,
                                    .count = count,
                                    .streams = calloc(count, sizeof *merger->streams),
                                    .heap = calloc(count, sizeof *merger->heap)};
    if (!merger->streams || !merger->heap)
        return false;
    for (size_t i = 0; i < count; i++)
        open_stream(merger, &merger->streams[i], log_at(pool, i));
    return true;
}

void merger_close(struct event_merger *merger, struct scheduler *pool)
{
    for (size_t i = 0, count = log_count(pool); i < count; i++)
        event_log_discard(log_at(pool, i), event_log_end(log_at(pool, i)));
    free(merger->streams);
    free(merger->heap);
}

/* A clock that is out of step between CPUs must not make a thread's time run backwards. */
void stream_advance(struct event_stream *stream, const struct event_merger *merger)
{
    while ((stream->event = event_log_next(&stream->cursor, stream->end))) {
        int64_t time = event_ticks_since(stream->event, merger->origin);
        if (time < 0)
            continue;
        if (time > stream->time)
            stream->time = time_min(time, merger->until);
        return;
    }
}

void stream_rewind(struct event_stream *stream, const struct event_merger *merger)
{
    stream->cursor = stream->start;
    stream->time = merger->from;
    stream_advance(stream, merger);
}

static void sift_down(struct event_merger *merger, size_t at)
{
    struct event_stream **heap = merger->heap, *moved = heap[at];
    for (size_t child; (child = 2 * at + 1) < merger->playing; at = child) {
        child += child + 1 < merger->playing && heap[child + 1]->time < heap[child]->time;
        if (moved->time <= heap[child]->time)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

struct event_stream *merger_rewind(struct event_merger *merger)
{
    merger->playing = 0;
    for (struct event_stream *stream = merger->streams; stream < merger->streams + merger->count;
         stream++) {
        stream_rewind(stream, merger);
        if (stream->event)
            merger->heap[merger->playing++] = stream;
    }
    for (size_t i = merger->playing / 2; i-- > 0;)
        sift_down(merger, i);
    return merger->playing ? merger->heap[0] : nullptr;
}

struct event_stream *merger_advance(struct event_merger *merger)
{
    stream_advance(merger->heap[0], merger);
    if (!merger->heap[0]->event)
        merger->heap[0] = merger->heap[--merger->playing];
    sift_down(merger, 0);
    return merger->playing ? merger->heap[0] : nullptr;
}
