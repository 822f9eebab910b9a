#include "observe/timeline.h"

#include <stdlib.h>

#include "observe/gauge.h"
#include "observe/queue_delays.h"
#include "observe/track.h"

enum { MANAGER_TRACK = 0, MOST_READINGS = 10000 /* of a gauge */ };

struct timeline {
    struct chrome chrome;
    struct event_merger merger;
    unsigned track_count;
    struct track *tracks;
    struct gauge queue, workers;
};

static const char *const decision_names[] = {[EVENT_SPAWN] = "\"started a thread\"",
                                             [EVENT_SPAWN_FAILED] = "\"was refused a thread\"",
                                             [EVENT_RETIRE] = "\"retired a worker\"",
                                             [EVENT_REVOKE] = "\"found a worker blocked\"",
                                             [EVENT_RESTORE] = "\"found a worker running again\"",
                                             [EVENT_EXTRA_PERMIT] = "\"gave an extra permit\"",
                                             [EVENT_MANAGER_RUNS] = "\"ran a task itself\""};

/* The name must follow. */
static void begin_naming(struct chrome *chrome, const char *what, unsigned track)
{
    chrome_event(chrome, "M", track, nullptr);
    put(chrome->out, what);
    chrome_argument(chrome, "name");
}

static void write_heading(struct timeline *timeline, const struct pool_snapshot *pool)
{
    struct chrome *chrome = &timeline->chrome;
    const struct event_merger *merger = &timeline->merger;
    begin_naming(chrome, "\"process_name\"", MANAGER_TRACK);
    put_quoted(chrome->out, pool->name, strlen(pool->name));
    chrome_end(chrome);
    begin_naming(chrome, "\"thread_name\"", MANAGER_TRACK);
    put(chrome->out, "\"manager\"");
    chrome_end(chrome);

    chrome_event(chrome, "X", MANAGER_TRACK, "pool");
    put(chrome->out, "\"pool\"");
    chrome_span(chrome, merger->from, merger->until);
    chrome_number_argument(chrome, "parallelism", pool->parallelism);
    chrome_number_argument(chrome, "dropped_events", merger->dropped);
    if (merger->dropped)
        chrome_time_argument(chrome, "complete_until_us", merger->complete_until);
    chrome_end(chrome);
}

static void count_worker(struct timeline *timeline, int64_t time, enum track_state from,
                         enum track_state to)
{
    if (from == to || time > timeline->merger.complete_until)
        return;
    if (from != TRACK_ABSENT)
        gauge_add(&timeline->workers, &timeline->chrome, time, from, -1);
    if (to != TRACK_ABSENT)
        gauge_add(&timeline->workers, &timeline->chrome, time, to, 1);
}

static void open_tracks(struct timeline *timeline, const struct scheduler *pool)
{
    struct event_merger *merger = &timeline->merger;
    for (unsigned i = 0; i < timeline->track_count; i++) {
        struct track *track = &timeline->tracks[i];
        *track = (struct track){.chrome = &timeline->chrome,
                                .all = timeline->tracks,
                                .worker = inspect_worker(pool, i, clock_now())};
        /* A worker that is newer than the merger has no stream. */
        if (track->worker.producer + 1 < merger->count) {
            struct event_stream *stream = &merger->streams[track->worker.producer + 1];
            stream->track = track;
            track_open(track, stream, merger);
        }
        count_worker(timeline, merger->from, TRACK_ABSENT, track_state(track));
        begin_naming(&timeline->chrome, "\"thread_name\"", i + 1);
        track_put_name(track);
        chrome_end(&timeline->chrome);
    }
}

static void play_decision(struct timeline *timeline, struct track *subject, const uint64_t *event,
                          int64_t time)
{
    struct chrome *chrome = &timeline->chrome;
    enum event_kind kind = event_kind(event);
    chrome_event(chrome, "i", MANAGER_TRACK, "manager");
    put(chrome->out, decision_names[kind]);
    chrome_instant(chrome, time);
    chrome_argument(chrome, "worker");
    track_put_name(subject);
    if (kind == EVENT_SPAWN_FAILED)
        chrome_number_argument(chrome, "errno", -event[2]);
    chrome_end(chrome);

    if (time > timeline->merger.complete_until)
        return;
    if (kind == EVENT_REVOKE)
        track_revoke(subject, time - (int64_t)((double)event[2] / chrome->ns_per_tick));
    else if (kind == EVENT_RESTORE)
        track_restore(subject, time);
}

static void play(struct timeline *timeline, const struct event_stream *stream)
{
    const uint64_t *event = stream->event;
    enum event_kind kind = event_kind(event);
    if ((kind == EVENT_QUEUED || event_takes_task(event)) &&
        stream->time <= timeline->merger.complete_until)
        gauge_add(&timeline->queue, &timeline->chrome, stream->time, 0,
                  kind == EVENT_QUEUED ? 1 : -1);
    if (kind == EVENT_QUEUED || kind == EVENT_WITHDRAWN)
        return;

    struct track *track = event_is_decision(kind) ? &timeline->tracks[event[1]] : stream->track;
    enum track_state before = track_state(track);
    if (event_is_decision(kind))
        play_decision(timeline, track, event, stream->time);
    else
        track_play(track, event, stream->time);
    count_worker(timeline, stream->time, before, track_state(track));
}

static int write_events(struct timeline *timeline, struct scheduler *pool)
{
    struct event_merger *merger = &timeline->merger;
    /* Counted after the merger was opened, so every worker that an event names is among them. */
    struct pool_snapshot snapshot = inspect_pool(pool);
    timeline->track_count = snapshot.workers;
    timeline->tracks = calloc(timeline->track_count + 1, sizeof *timeline->tracks);
    int64_t backlog = timeline->tracks ? queue_delays_work_out(merger) : -ENOMEM;
    if (backlog < 0)
        return -ENOMEM;

    struct gauge blank = {.interval = (merger->complete_until - merger->from) / MOST_READINGS,
                          .changed_at = merger->from};
    timeline->queue = timeline->workers = blank;
    timeline->queue.name = "queue";
    timeline->queue.series[0] = "tasks";
    timeline->queue.values[0] = backlog;
    timeline->workers.name = "workers";
    timeline->workers.series[TRACK_RUNNING] = "running";
    timeline->workers.series[TRACK_BLOCKED] = "blocked";
    timeline->workers.series[TRACK_SEARCHING] = "searching";
    timeline->workers.series[TRACK_PARKED] = "parked";

    write_heading(timeline, &snapshot);
    open_tracks(timeline, pool);
    for (struct event_stream *stream = merger_rewind(merger); stream;
         stream = merger_advance(merger))
        play(timeline, stream);
    for (size_t i = 0; i < merger->count; i++)
        if (merger->streams[i].track)
            track_close(merger->streams[i].track, merger->streams[i].complete_until);
    gauge_flush(&timeline->queue, &timeline->chrome);
    gauge_flush(&timeline->workers, &timeline->chrome);
    return 0;
}

void timeline_write(struct output *out, struct scheduler *pool, struct moment began)
{
    struct moment now = moment_now();
    struct timeline timeline = {.chrome = {.out = out,
                                           .pool = inspect_pool(pool).id,
                                           .ns_per_tick = (double)(now.time - began.time + 1) /
                                                          (double)(now.ticks - began.ticks + 1)}};
    bool is_open = merger_open(&timeline.merger, pool, began.ticks);
    if (!out->error && (!is_open || write_events(&timeline, pool) != 0))
        out->error = -ENOMEM;
    free(timeline.tracks);
    merger_close(&timeline.merger, pool);
}
