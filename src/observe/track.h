/* Track: one worker's row of the timeline. It turns events that begin and end things into spans.
 *
 * A trace starts and stops at any moment, and a blocking region may end with its task. So an end
 * closes whatever lies above its beginning, and an end without a beginning is ignored.
 */
#ifndef FILCH_OBSERVE_TRACK_H
#define FILCH_OBSERVE_TRACK_H

#include "observe/chrome.h"
#include "observe/event_merger.h"

enum track_state { TRACK_RUNNING, TRACK_BLOCKED, TRACK_SEARCHING, TRACK_PARKED, TRACK_ABSENT };

struct track {
    struct chrome *chrome;
    const struct track *all;       /* by worker index */
    struct worker_snapshot worker; /* as the trace ended */
    bool is_present;
    int64_t time; /* of its last change */
    size_t depth, capacity;
    struct span *spans; /* open ones, outermost first */
};

/* Writes the track's name, in quotes. */
void track_put_name(const struct track *track);

/* Works out from the stream what the worker was doing when the trace began. */
void track_open(struct track *track, struct event_stream *stream,
                const struct event_merger *merger);
/* Takes an event of the worker's own. */
void track_play(struct track *track, const uint64_t *event, int64_t time);
/* The manager found the thread blocked, or running again. */
void track_revoke(struct track *track, int64_t since);
void track_restore(struct track *track, int64_t time);
/* Ends the open spans, and frees the track's memory. */
void track_close(struct track *track, int64_t time);

enum track_state track_state(const struct track *track);

#endif
