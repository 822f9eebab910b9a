/* Gauge: a counter track. It is written at most once per `interval`, since it changes with every
 * task; a value that lasts that long is never missed. */
#ifndef FILCH_OBSERVE_GAUGE_H
#define FILCH_OBSERVE_GAUGE_H

#include "observe/chrome.h"

enum { GAUGE_SERIES = 4 };

struct gauge {
    const char *name;
    const char *series[GAUGE_SERIES]; /* NULL if unused */
    int64_t interval;
    int64_t values[GAUGE_SERIES];

    bool is_written; /* as it stands */
    int64_t changed_at, next_at;
};

void gauge_add(struct gauge *gauge, struct chrome *chrome, int64_t time, size_t series,
               int64_t amount);
void gauge_flush(struct gauge *gauge, struct chrome *chrome);

#endif
