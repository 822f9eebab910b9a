/* One thread's part in a loop, be it the owner or a helper. */
#ifndef FILCH_SCHEDULER_LOOP_WORK_H
#define FILCH_SCHEDULER_LOOP_WORK_H

#include "platform/ticks.h"
#include "scheduler/loop.h"
#include "scheduler/thread.h"

/* What the owner publishes with an edition. The loop has one index in each unit. */
struct __attribute__((may_alias)) job {
    struct loop loop;
    struct frame *home;
    uint32_t float_mode;
    uint32_t piece, trusted, linger; /* from the plan, in policy/loops.h */
};

static_assert(sizeof(struct job) <= sizeof((struct shares){}.job));

static inline struct job *board_job(struct board *board)
{
    return (struct job *)(void *)board->shares.job;
}

/* Rough, and cheaper than clock_now. */
static inline int64_t loop_clock(void)
{
    /* In two parts, so that neither overflows; the factor is usually a constant. */
    uint64_t ticks = ticks_now(), factor = (UINT64_C(1000) << 16) / ticks_per_microsecond();
    return (int64_t)((ticks >> 16) * factor + ((ticks & 0xffff) * factor >> 16));
}

enum { NO_SEAT = MOST_SHARES };

struct part {
    struct worker *worker;
    struct board *board;
    edition loop;
    unsigned seat;

    unsigned share;          /* that it is working through: its seat's, if it has one */
    struct unit_range piece; /* taken, and not yet run */
    bool from_back;
    uint32_t units; /* run, and not yet counted */

    struct pace pace;
    int64_t now;
    uint32_t helpers_time; /* the owner's, once the loop is over */
    bool has_stopped;
    bool heeds_notices;     /* it leaves between pieces for urgent work */
    bool owes_notification; /* the owner has woken nobody, and will if the loop proves slow */
};

/* Each takes a first piece, if it can: from its own share, or after that from another. */
bool part_take_own(struct part *part);
bool part_steal(struct part *part, unsigned victim);

/* Runs that piece, and the rest of its share. False if it has left some for urgent work. */
bool part_work(struct part *part);

#endif
