/* Reel: the events of one pool during one trace, taken from all its logs. Times are in ticks since
 * the trace began. */
#ifndef FILCH_OBSERVE_REEL_H
#define FILCH_OBSERVE_REEL_H

#include "scheduler/registry.h"

/* One log's share. */
struct strand {
    struct event_log *log;
    struct event_cursor start, end;
    int64_t complete_until; /* events after this were dropped */
    struct track *track;    /* left to the reel's user */

    /* While playing: the next event. */
    struct event_cursor cursor;
    uint64_t *event;
    int64_t time;
};

struct reel {
    uint64_t origin;
    int64_t from, until;
    int64_t complete_until; /* in every strand */
    uint64_t dropped;
    size_t count;
    struct strand *strands; /* the scheduler's own log comes first */
    size_t playing;
    struct strand **heap; /* those with events left, earliest first */
};

/* False if there is no memory. reel_close must follow either way, and discards the events. */
bool reel_open(struct reel *reel, struct scheduler *pool, uint64_t origin);
void reel_close(struct reel *reel, struct scheduler *scheduler);

/* Playing one strand: `for (strand_rewind(...); strand->event; strand_advance(...))`. */
void strand_rewind(struct strand *strand, const struct reel *reel);
void strand_advance(struct strand *strand, const struct reel *reel);

/* Playing them all in order of time. Both return the strand whose event is next, or NULL. */
struct strand *reel_rewind(struct reel *reel);
struct strand *reel_advance(struct reel *reel);

/* Events dropped so far belong to an earlier trace. */
void reel_forget_drops(struct scheduler *scheduler);
void reel_destroy_logs(struct scheduler *scheduler);

#endif
