/* Queue delays. A task carries no timestamp, which would make every queue cell larger. Instead the
 * event that queued it and the one that took it are paired afterwards, by key, oldest first. */
#ifndef FILCH_OBSERVE_QUEUE_DELAYS_H
#define FILCH_OBSERVE_QUEUE_DELAYS_H

#include "observe/event_merger.h"

#define DELAY_UNKNOWN UINT64_MAX

static inline bool event_takes_task(const uint64_t *event)
{
    enum event_kind kind = event_kind(event);
    return kind == EVENT_TASK || kind == EVENT_CANCELLED || kind == EVENT_WITHDRAWN;
}

/* Replaces the key of each event that takes a task by the task's delay in ticks. Returns how many
 * of those tasks were queued before the trace began, or -ENOMEM. */
int64_t queue_delays_work_out(struct event_merger *merger);

#endif
