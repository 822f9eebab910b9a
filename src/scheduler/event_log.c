#include "scheduler/event_log.h"

static _Atomic(unsigned) trace_number;
static _Atomic(int64_t) allowance;

void event_logs_allow(size_t chunks)
{
    atomic_store_explicit(&allowance, (int64_t)chunks, memory_order_relaxed);
    /* Publishes the allowance; pairs with the acquire in event_log_grow. */
    atomic_fetch_add_explicit(&trace_number, 1, memory_order_release);
}

static struct event_chunk *allocate_chunk(void)
{
    int saved = errno;
    struct event_chunk *chunk = atomic_fetch_sub_explicit(&allowance, 1, memory_order_relaxed) > 0
                                    ? pages_allocate(EVENT_CHUNK_SIZE)
                                    : nullptr;
    if (!chunk)
        atomic_fetch_add_explicit(&allowance, 1, memory_order_relaxed);
    errno = saved;
    return chunk;
}

static void free_chunk(struct event_chunk *chunk)
{
    pages_release(chunk, EVENT_CHUNK_SIZE);
    atomic_fetch_add_explicit(&allowance, 1, memory_order_relaxed);
}

bool event_log_is_refused(const struct event_log *log)
{
    return atomic_load_explicit(&log->refused_in, memory_order_relaxed) ==
           atomic_load_explicit(&trace_number, memory_order_relaxed);
}

bool event_log_grow(struct event_log *log)
{
    /* Pairs with the release in event_logs_allow. */
    unsigned trace = atomic_load_explicit(&trace_number, memory_order_acquire);
    bool is_refused = atomic_load_explicit(&log->refused_in, memory_order_relaxed) == trace;
    struct event_chunk *chunk = is_refused ? nullptr : allocate_chunk();
    if (!chunk) {
        if (!is_refused)
            atomic_store_explicit(&log->refused_at, ticks_now(), memory_order_relaxed);
        atomic_store_explicit(&log->refused_in, trace, memory_order_relaxed);
        log->room = 0;
        counter_add(&log->dropped, 1);
        return false;
    }
    /* Hands the old chunk over; pairs with the acquires in event_log_end. */
    atomic_store_explicit(log->last ? &log->last->next : &log->first, chunk, memory_order_release);
    log->last = chunk;
    log->room = EVENT_CHUNK_WORDS;
    return true;
}

struct event_cursor event_log_end(const struct event_log *log)
{
    /* These pair with the releases in event_log_grow and event_log_append. */
    struct event_chunk *chunk = atomic_load_explicit(&log->first, memory_order_acquire);
    if (!chunk)
        return (struct event_cursor){nullptr, 0};
    for (struct event_chunk *next;
         (next = atomic_load_explicit(&chunk->next, memory_order_acquire));)
        chunk = next;
    size_t used = atomic_load_explicit(&chunk->used, memory_order_acquire);
    annotate_acquire(log);
    return (struct event_cursor){chunk, used};
}

struct event_cursor event_log_start(const struct event_log *log, struct event_cursor end)
{
    if (!end.chunk)
        return end;
    return (struct event_cursor){atomic_load_explicit(&log->first, memory_order_relaxed),
                                 log->collected};
}

uint64_t *event_log_next(struct event_cursor *cursor, struct event_cursor end)
{
    while (cursor->chunk != end.chunk &&
           cursor->at == atomic_load_explicit(&cursor->chunk->used, memory_order_relaxed))
        *cursor = (struct event_cursor){
            atomic_load_explicit(&cursor->chunk->next, memory_order_relaxed), 0};
    if (cursor->chunk == end.chunk && cursor->at == end.at)
        return nullptr;
    uint64_t *event = &cursor->chunk->words[cursor->at];
    cursor->at += 1 + event_length(event);
    return event;
}

void event_log_discard(struct event_log *log, struct event_cursor end)
{
    if (!end.chunk)
        return;
    for (struct event_chunk *chunk = event_log_start(log, end).chunk, *next; chunk != end.chunk;
         chunk = next) {
        next = atomic_load_explicit(&chunk->next, memory_order_relaxed);
        free_chunk(chunk);
    }
    atomic_store_explicit(&log->first, end.chunk, memory_order_relaxed);
    log->collected = end.at;
}

void event_log_destroy(struct event_log *log)
{
    struct event_cursor end = event_log_end(log);
    event_log_discard(log, end);
    if (end.chunk)
        free_chunk(end.chunk);
}
