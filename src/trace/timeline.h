/* A pool's timeline: its events played in order onto tracks and counters. */
#ifndef FILCH_TRACE_TIMELINE_H
#define FILCH_TRACE_TIMELINE_H

#include "trace/chrome.h"
#include "trace/reel.h"

/* Writes and discards the pool's events. Any error is left in `out`. */
void timeline_write(struct output *out, const struct traced_pool *pool, struct moment began);

#endif
