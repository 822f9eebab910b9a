/* Event merger: the events of one pool during one trace, merged from all its logs in order of
 * time. Times are in ticks since
 * the trace began. */
#ifndef FILCH_OBSERVE_EVENT_MERGER_H
#define FILCH_OBSERVE_EVENT_MERGER_H

#include "task/inspect.h"

/* One log's share. */
struct event_stream {
    struct event_log *log;
    struct event_cursor start, end;
    int64_t complete_until; /* events after this were dropped */
    struct track *track;    /* left to the merger's user */

    /* While playing: the next event. */
    struct event_cursor cursor;
    uint64_t *event;
    int64_t time;
};

struct event_merger {
    uint64_t origin;
    int64_t from, until;
    int64_t complete_until; /* in every stream */
    uint64_t dropped;
    size_t count;
    struct event_stream *streams; /* the shared log's, and then each producer's */
    size_t playing;
    struct event_stream **heap; /* those with events left, earliest first */
};

/* False if there is no memory. merger_close must follow either way, and discards the events. */
bool merger_open(struct event_merger *merger, struct scheduler *pool, uint64_t origin);
void merger_close(struct event_merger *merger, struct scheduler *pool);

/* Playing one stream: `for (stream_rewind(...); stream->event; stream_advance(...))`. */
void stream_rewind(struct event_stream *stream, const struct event_merger *merger);
void stream_advance(struct event_stream *stream, const struct event_merger *merger);

/* Playing them all in order of time. Both return the stream whose event is next, or NULL. */
struct event_stream *merger_rewind(struct event_merger *merger);
struct event_stream *merger_advance(struct event_merger *merger);

/* Events dropped so far belong to an earlier trace. */
void logs_forget_drops(struct scheduler *pool);
void logs_destroy(struct scheduler *pool);

#endif
