/* A pool's timeline: its events played in order onto tracks and counters. */
#ifndef FILCH_OBSERVE_TIMELINE_H
#define FILCH_OBSERVE_TIMELINE_H

#include "observe/chrome.h"
#include "observe/event_merger.h"

/* Writes and discards the pool's events. Any error is left in `out`. */
void timeline_write(struct output *out, struct scheduler *pool, struct moment began);

#endif
