/* Signs: what a worker shows of itself to statistics and dumps. scheduler/watch.h writes them. */
#ifndef FILCH_SCHEDULER_SIGNS_H
#define FILCH_SCHEDULER_SIGNS_H

#include <stdbool.h>

#include "base/stopwatch.h"

enum cause_kind {
    CAUSE_NONE,
    CAUSE_REGION, /* filch_blocking_begin */
    CAUSE_FUTURE,
    CAUSE_GROUP,
    CAUSE_FORK, /* the object is its slot */
    CAUSE_ROOM, /* of these two, a scheduler */
    CAUSE_POOL
};

/* Why a thread sleeps. */
struct cause {
    enum cause_kind kind;
    const void *object;
};

struct signs {
    _Atomic(uintptr_t) plain_task; /* the function that it is in, unless that is a job's; or 0 */
    struct stopwatch busy, alive;
    _Atomic(int64_t) stint_began_at;
    _Atomic(uint64_t) starts_before_stint;

    _Atomic(int) cause_kind; /* meaningful while its slot is yielded */
    _Atomic(const void *) cause_object;
    _Atomic(int64_t) blocked_at;

    /* Onlookers note here when they first saw this many starts, one onlooker at a time. */
    _Atomic(bool) is_being_sighted;
    uint64_t sighted_starts;
    int64_t sighted_at;
};

#endif
