#include "observe/timeline.h"

#include <stdlib.h>

#include "observe/delays.h"
#include "observe/gauge.h"
#include "observe/track.h"

enum { MANAGER_TRACK = 0, MOST_READINGS = 10000 /* of a gauge */ };

struct timeline {
    struct chrome chrome;
    struct reel reel;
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

static void write_heading(struct timeline *timeline, struct scheduler *pool)
{
    struct chrome *chrome = &timeline->chrome;
    const struct reel *reel = &timeline->reel;
    begin_naming(chrome, "\"process_name\"", MANAGER_TRACK);
    put_quoted(chrome->out, pool->options.name, strlen(pool->options.name));
    chrome_end(chrome);
    begin_naming(chrome, "\"thread_name\"", MANAGER_TRACK);
    put(chrome->out, "\"manager\"");
    chrome_end(chrome);

    chrome_event(chrome, "X", MANAGER_TRACK, "pool");
    put(chrome->out, "\"pool\"");
    chrome_span(chrome, reel->from, reel->until);
    chrome_number_argument(chrome, "parallelism",
                           atomic_load_explicit(&pool->threads.parallelism, memory_order_relaxed));
    chrome_number_argument(chrome, "dropped_events", reel->dropped);
    if (reel->dropped)
        chrome_time_argument(chrome, "complete_until_us", reel->complete_until);
    chrome_end(chrome);
}

static void count_worker(struct timeline *timeline, int64_t time, enum track_state from,
                         enum track_state to)
{
    if (from == to || time > timeline->reel.complete_until)
        return;
    if (from != TRACK_ABSENT)
        gauge_add(&timeline->workers, &timeline->chrome, time, from, -1);
    if (to != TRACK_ABSENT)
        gauge_add(&timeline->workers, &timeline->chrome, time, to, 1);
}

static void open_tracks(struct timeline *timeline, const struct scheduler *scheduler)
{
    struct reel *reel = &timeline->reel;
    for (unsigned i = 0; i < timeline->track_count; i++) {
        const struct worker *worker = worker_at(scheduler, i);
        struct track *track = &timeline->tracks[i];
        *track = (struct track){.chrome = &timeline->chrome,
                                .all = timeline->tracks,
                                .worker = worker,
                                .number = worker->number};
        for (size_t at = 0; at < reel->count; at++) {
            if (reel->strands[at].log == &worker->producer->events) {
                reel->strands[at].track = track;
                track_open(track, &reel->strands[at], reel);
            }
        }
        count_worker(timeline, reel->from, TRACK_ABSENT, track_state(track));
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

    if (time > timeline->reel.complete_until)
        return;
    if (kind == EVENT_REVOKE)
        track_stall(subject, time - (int64_t)((double)event[2] / chrome->ns_per_tick));
    else if (kind == EVENT_RESTORE)
        track_unstall(subject, time);
}

static void play(struct timeline *timeline, const struct strand *strand)
{
    const uint64_t *event = strand->event;
    enum event_kind kind = event_kind(event);
    if ((kind == EVENT_QUEUED || event_takes_task(event)) &&
        strand->time <= timeline->reel.complete_until)
        gauge_add(&timeline->queue, &timeline->chrome, strand->time, 0,
                  kind == EVENT_QUEUED ? 1 : -1);
    if (kind == EVENT_QUEUED || kind == EVENT_WITHDRAWN)
        return;

    struct track *track = event_is_decision(kind) ? &timeline->tracks[event[1]] : strand->track;
    enum track_state before = track_state(track);
    if (event_is_decision(kind))
        play_decision(timeline, track, event, strand->time);
    else
        track_play(track, event, strand->time);
    count_worker(timeline, strand->time, before, track_state(track));
}

static int write_reel(struct timeline *timeline, struct scheduler *pool)
{
    struct reel *reel = &timeline->reel;
    /* Counted after the reel was cut, so every worker that an event names is among them. */
    timeline->track_count = table_count(&pool->workers);
    timeline->tracks = calloc(timeline->track_count + 1, sizeof *timeline->tracks);
    int64_t backlog = timeline->tracks ? delays_work_out(reel) : -ENOMEM;
    if (backlog < 0)
        return -ENOMEM;

    struct gauge blank = {.interval = (reel->complete_until - reel->from) / MOST_READINGS,
                          .changed_at = reel->from};
    timeline->queue = timeline->workers = blank;
    timeline->queue.name = "queue";
    timeline->queue.series[0] = "tasks";
    timeline->queue.values[0] = backlog;
    timeline->workers.name = "workers";
    timeline->workers.series[TRACK_RUNNING] = "running";
    timeline->workers.series[TRACK_BLOCKED] = "blocked";
    timeline->workers.series[TRACK_SEARCHING] = "searching";
    timeline->workers.series[TRACK_PARKED] = "parked";

    write_heading(timeline, pool);
    open_tracks(timeline, pool);
    for (struct strand *strand = reel_rewind(reel); strand; strand = reel_advance(reel))
        play(timeline, strand);
    for (size_t i = 0; i < reel->count; i++)
        if (reel->strands[i].track)
            track_close(reel->strands[i].track, reel->strands[i].complete_until);
    gauge_flush(&timeline->queue, &timeline->chrome);
    gauge_flush(&timeline->workers, &timeline->chrome);
    return 0;
}

void timeline_write(struct output *out, struct scheduler *pool, struct moment began)
{
    struct moment now = moment_now();
    struct timeline timeline = {.chrome = {.out = out,
                                           .pool = pool->id,
                                           .ns_per_tick = (double)(now.time - began.time + 1) /
                                                          (double)(now.ticks - began.ticks + 1)}};
    bool is_open = reel_open(&timeline.reel, pool, began.ticks);
    if (!out->error && (!is_open || write_reel(&timeline, pool) != 0))
        out->error = -ENOMEM;
    free(timeline.tracks);
    reel_close(&timeline.reel, pool);
}
