/* Event log: what one thread has done in one pool while a trace was on.
 *
 * It is a chain of chunks with one writer and one collector, which never wait for each other. The
 * writer appends to the last chunk. The collector frees the others, so a writer that is late to see
 * the end of a trace still has its memory; the next trace knows such events by their time.
 *
 * An event is a header word and a payload. Chunks come out of one allowance for the process. A log
 * that has been refused a chunk only counts events for the rest of the trace, so it has no gaps.
 */
#ifndef FILCH_SCHEDULER_EVENT_LOG_H
#define FILCH_SCHEDULER_EVENT_LOG_H

#include <stddef.h>

#include "base/counter.h"
#include "platform/annotate.h"
#include "platform/ticks.h"

/* A task's `key` is the same when it is queued and when it is taken. */
enum event_kind {
    EVENT_QUEUED,    /* key */
    EVENT_WITHDRAWN, /* key; cancelled where it lay */
    EVENT_TASK,      /* key, function, and the name if there is one, padded with zeroes */
    EVENT_CANCELLED, /* likewise; a worker came to it, and runs only its `done` */
    EVENT_FORK,      /* the victim's index, and then as EVENT_TASK */
    EVENT_ROOT,      /* a caller begins its fork-join */
    EVENT_ALGORITHM, /* as EVENT_TASK, with no key; only one that has a name */
    EVENT_END,       /* of the innermost of those five */
    EVENT_BLOCK,     /* enum wait_kind */
    EVENT_UNBLOCK,
    EVENT_PARK,
    EVENT_WAKE,
    EVENT_ARRIVE,
    EVENT_LEAVE,
    /* Decisions about a worker: its index, and a detail. */
    EVENT_SPAWN,
    EVENT_SPAWN_FAILED, /* the error */
    EVENT_RETIRE,
    EVENT_REVOKE, /* how long its thread had been still */
    EVENT_RESTORE,
    EVENT_EXTRA_PERMIT,
    EVENT_MANAGER_RUNS
};

static inline bool event_is_decision(enum event_kind kind)
{
    return kind >= EVENT_SPAWN;
}

enum {
    EVENT_KIND_BITS = 5,
    EVENT_TIME_SHIFT = 9, /* the payload's length lies between the two */
    EVENT_NAME_WORDS = 12,
    EVENT_CHUNK_SIZE = 64 * 1024,
    EVENT_CHUNK_WORDS = EVENT_CHUNK_SIZE / 8 - 2
};

struct event_chunk {
    _Atomic(struct event_chunk *) next;
    _Atomic(size_t) used;
    uint64_t words[EVENT_CHUNK_WORDS];
};

struct event_cursor {
    struct event_chunk *chunk;
    size_t at;
};

/* Zeroed, it is empty. */
struct event_log {
    /* The writer's. */
    struct event_chunk *last;
    size_t room;
    _Atomic(unsigned) refused_in; /* the number of a trace */
    _Atomic(uint64_t) refused_at; /* in ticks */
    struct counter dropped;

    /* The collector's, once the writer has set `first`. */
    _Atomic(struct event_chunk *) first;
    size_t collected; /* words of the first chunk */
    uint64_t dropped_before;
};

/* The part of a trace that covers one pool, in ticks since it began. Under the trace's lock. */
struct trace_window {
    bool is_attached; /* otherwise the pool is being made or destroyed, and has none */
    int64_t from, until;
};

/* Begins a new trace, which may take this many chunks. */
void event_logs_allow(size_t chunks);
/* Whether the log has run out of room in the present trace. */
bool event_log_is_refused(const struct event_log *log);

/* For the writer. */

/* False if the event is dropped. */
bool event_log_grow(struct event_log *log);

static inline void event_log_append(struct event_log *log, enum event_kind kind,
                                    const uint64_t *payload, size_t length)
{
    if (unlikely(log->room <= length) && !event_log_grow(log))
        return;
    struct event_chunk *chunk = log->last;
    uint64_t *event = &chunk->words[EVENT_CHUNK_WORDS - log->room];
    event[0] = ticks_now() << EVENT_TIME_SHIFT | length << EVENT_KIND_BITS | kind;
    for (size_t i = 0; i < length; i++)
        event[1 + i] = payload[i];
    log->room -= 1 + length;
    annotate_release(log);
    /* Publishes the event; pairs with the acquire in event_log_end. */
    atomic_store_explicit(&chunk->used, EVENT_CHUNK_WORDS - log->room, memory_order_release);
}

/* For the collector. */

/* Read the end first: the events from the start up to it are the collector's to read and change. */
struct event_cursor event_log_end(const struct event_log *log);
struct event_cursor event_log_start(const struct event_log *log, struct event_cursor end);
/* The event at the cursor, which moves past it; NULL at the end. */
uint64_t *event_log_next(struct event_cursor *cursor, struct event_cursor end);
/* Forgets what lies before `end`. */
void event_log_discard(struct event_log *log, struct event_cursor end);
/* Once the writer has gone. */
void event_log_destroy(struct event_log *log);

static inline enum event_kind event_kind(const uint64_t *event)
{
    return (enum event_kind)(*event % (1U << EVENT_KIND_BITS));
}

static inline size_t event_length(const uint64_t *event)
{
    return *event % (1U << EVENT_TIME_SHIFT) >> EVENT_KIND_BITS;
}

/* Negative if the event came before `origin`. */
static inline int64_t event_ticks_since(const uint64_t *event, uint64_t origin)
{
    return (int64_t)(*event - (origin << EVENT_TIME_SHIFT)) >> EVENT_TIME_SHIFT;
}

#endif
