#include "scheduler/events.h"

#include <string.h>

void log_event(struct scheduler *scheduler, struct producer *producer, enum event_kind kind,
               uint64_t first, uint64_t second)
{
    uint64_t payload[] = {first, second};
    size_t length = kind <= EVENT_WITHDRAWN ? 1 : 2;
    if (producer && producer != scheduler->common) {
        event_log_append(&producer->events, kind, payload, length);
    } else {
        pthread_mutex_lock(&scheduler->events_lock);
        event_log_append(&scheduler->events, kind, payload, length);
        pthread_mutex_unlock(&scheduler->events_lock);
    }
}

void log_start(struct worker *worker, enum event_kind kind, uint64_t key, uintptr_t code,
               const char *name)
{
    uint64_t payload[2 + EVENT_NAME_WORDS];
    payload[0] = key;
    payload[1] = code;
    size_t bytes = name ? strnlen(name, EVENT_NAME_WORDS * sizeof *payload) : 0;
    size_t length = 2 + (bytes + sizeof *payload - 1) / sizeof *payload;
    if (bytes) {
        payload[length - 1] = 0;
        memcpy(&payload[2], name, bytes);
    }
    event_log_append(&worker->producer->events, kind, payload, length);
}

void log_stolen_fork(struct worker *thief, const struct worker *victim, const struct frame *frame)
{
    const struct frame *home = frame->home;
    /* Only the task of a graph or a pipeline has an origin. */
    if (home && home->role == FRAME_TASK)
        home = home->origin;
    bool is_part = home && home->role == FRAME_ALGORITHM;
    log_start(thief, EVENT_FORK, worker_index(victim),
              is_part && home->code ? home->code : frame->code, is_part ? home->name : nullptr);
}

void log_end(struct worker *worker)
{
    event_log_append(&worker->producer->events, EVENT_END, nullptr, 0);
}
