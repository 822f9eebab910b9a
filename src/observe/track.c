#include "observe/track.h"

#include <stdlib.h>

#include "observe/queue_delays.h"

enum span_kind { SPAN_WORK, SPAN_BLOCK, SPAN_REVOKED, SPAN_PARK };

struct span {
    enum span_kind kind;
    int64_t from;
    const uint64_t *event; /* that began it; NULL if there is none */
};

static const char *const wait_names[] = {[WAIT_NONE] = "\"blocked\"",
                                         [WAIT_REGION] = "\"blocking region\"",
                                         [WAIT_FUTURE] = "\"waiting for a future\"",
                                         [WAIT_GROUP] = "\"waiting for a group\"",
                                         [WAIT_FORK] = "\"waiting for a stolen fork\"",
                                         [WAIT_ROOM] = "\"waiting for room in a queue\"",
                                         [WAIT_POOL] = "\"waiting for a pool\""};

void track_put_name(const struct track *track)
{
    put(track->chrome->out, track->worker.stats.is_caller ? "\"caller " : "\"worker ");
    put_number(track->chrome->out, track->worker.stats.index);
    put(track->chrome->out, "\"");
}

static void begin_event(const struct track *track, const char *category)
{
    chrome_event(track->chrome, "X", (unsigned)(track - track->all) + 1, category);
}

static void write_plain(const struct track *track, const char *category, const char *name,
                        int64_t from)
{
    begin_event(track, category);
    put(track->chrome->out, name);
    chrome_span(track->chrome, from, track->time);
}

static void write_work(const struct track *track, const uint64_t *event, int64_t from)
{
    struct chrome *chrome = track->chrome;
    enum event_kind kind = event_kind(event);
    size_t name_size = (event_length(event) - 2) * sizeof *event;
    begin_event(track, kind == EVENT_FORK        ? "fork"
                       : kind == EVENT_CANCELLED ? "cancelled"
                                                 : "task");
    if (name_size)
        put_quoted(chrome->out, (const char *)&event[3], name_size);
    else
        chrome_function(chrome, (uintptr_t)event[2]);
    chrome_span(chrome, from, track->time);
    if (kind == EVENT_FORK) {
        chrome_argument(chrome, "stolen_from");
        track_put_name(&track->all[event[1]]);
    } else if (kind == EVENT_ALGORITHM) {
        chrome_number_argument(chrome, "algorithm", 1);
    } else if (event[1] != DELAY_UNKNOWN) {
        chrome_time_argument(chrome, "queued_us", (int64_t)event[1]);
    }
}

static void pop(struct track *track, bool is_finished)
{
    struct span span = track->spans[--track->depth];
    if (span.kind == SPAN_PARK)
        write_plain(track, "park", "\"parked\"", span.from);
    else if (span.kind == SPAN_REVOKED)
        write_plain(track, "block", "\"blocked, undeclared\"", span.from);
    else if (span.kind == SPAN_BLOCK)
        write_plain(track, "block", wait_names[span.event ? span.event[1] : WAIT_NONE], span.from);
    else if (!span.event)
        write_plain(track, "task", "\"(began before the trace)\"", span.from);
    else if (event_kind(span.event) == EVENT_ROOT)
        write_plain(track, "task", "\"fork-join\"", span.from);
    else
        write_work(track, span.event, span.from);
    if (!is_finished && span.kind != SPAN_PARK)
        chrome_number_argument(track->chrome, "unfinished", 1);
    chrome_end(track->chrome);
}

static bool is_in(const struct track *track, enum span_kind kind)
{
    return track->depth && track->spans[track->depth - 1].kind == kind;
}

static void pop_if(struct track *track, enum span_kind kind)
{
    if (is_in(track, kind))
        pop(track, true);
}

static void push(struct track *track, enum span_kind kind, const uint64_t *event)
{
    if (track->depth == track->capacity) {
        size_t capacity = 2 * track->capacity + 4;
        struct span *spans = realloc(track->spans, capacity * sizeof *spans);
        if (!spans) {
            track->chrome->out->error = -ENOMEM;
            return;
        }
        track->spans = spans;
        track->capacity = capacity;
    }
    track->spans[track->depth++] = (struct span){kind, track->time, event};
}

static bool begins_work(enum event_kind kind)
{
    return kind == EVENT_TASK || kind == EVENT_CANCELLED || kind == EVENT_FORK ||
           kind == EVENT_ROOT || kind == EVENT_ALGORITHM;
}

/* For a worker that recorded nothing: an event that would end what it is doing. */
static enum event_kind event_to_come(const struct worker_snapshot *worker)
{
    switch (worker->stats.state) {
    case FILCH_WORKER_RUNNING:
        return EVENT_END;
    case FILCH_WORKER_BLOCKED:
        return EVENT_UNBLOCK;
    case FILCH_WORKER_ABSENT:
        return EVENT_ARRIVE;
    default:
        return EVENT_WAKE;
    }
}

void track_open(struct track *track, struct event_stream *stream, const struct event_merger *merger)
{
    enum event_kind first = EVENT_QUEUED;
    int64_t depth = 0, lowest = 0;
    for (stream_rewind(stream, merger); stream->event; stream_advance(stream, merger)) {
        enum event_kind kind = event_kind(stream->event);
        if (first == EVENT_QUEUED && kind != EVENT_WITHDRAWN)
            first = kind;
        depth += begins_work(kind) - (kind == EVENT_END);
        lowest = depth < lowest ? depth : lowest;
    }
    if (first == EVENT_QUEUED)
        first =
            stream->complete_until < merger->until ? EVENT_ARRIVE : event_to_come(&track->worker);
    if (!lowest && (first == EVENT_END || first == EVENT_BLOCK || first == EVENT_UNBLOCK))
        lowest = -1;

    track->time = merger->from;
    track->is_present = first != EVENT_ARRIVE && !track->worker.stats.is_caller;
    for (; lowest < 0; lowest++)
        push(track, SPAN_WORK, nullptr);
    if (first == EVENT_UNBLOCK)
        push(track, SPAN_BLOCK, nullptr);
    if (first == EVENT_WAKE || first == EVENT_LEAVE)
        push(track, SPAN_PARK, nullptr);
}

void track_play(struct track *track, const uint64_t *event, int64_t time)
{
    enum event_kind kind = event_kind(event);
    track->time = time > track->time ? time : track->time;
    pop_if(track, SPAN_REVOKED);
    pop_if(track, SPAN_PARK);
    if (begins_work(kind)) {
        push(track, SPAN_WORK, event);
    } else if (kind == EVENT_END) {
        while (is_in(track, SPAN_BLOCK))
            pop(track, true);
        pop_if(track, SPAN_WORK);
    } else if (kind == EVENT_BLOCK) {
        push(track, SPAN_BLOCK, event);
    } else if (kind == EVENT_UNBLOCK) {
        pop_if(track, SPAN_BLOCK);
    } else if (kind == EVENT_PARK || kind == EVENT_ARRIVE) {
        push(track, SPAN_PARK, event);
    }
    track->is_present = kind != EVENT_LEAVE && !track->worker.stats.is_caller;
}

void track_revoke(struct track *track, int64_t since)
{
    if (!is_in(track, SPAN_WORK))
        return;
    track->time = since > track->time ? since : track->time;
    push(track, SPAN_REVOKED, nullptr);
}

void track_restore(struct track *track, int64_t time)
{
    if (!is_in(track, SPAN_REVOKED))
        return;
    track->time = time > track->time ? time : track->time;
    pop(track, true);
}

void track_close(struct track *track, int64_t time)
{
    track->time = time > track->time ? time : track->time;
    while (track->depth)
        pop(track, false);
    free(track->spans);
}

enum track_state track_state(const struct track *track)
{
    if (!track->depth)
        return track->is_present ? TRACK_SEARCHING : TRACK_ABSENT;
    if (is_in(track, SPAN_PARK))
        return TRACK_PARKED;
    return is_in(track, SPAN_WORK) ? TRACK_RUNNING : TRACK_BLOCKED;
}
