/* Room: a bound on how many outside submissions may be queued, in a pool or in a group. */
#ifndef FILCH_TASK_ROOM_H
#define FILCH_TASK_ROOM_H

#include "scheduler/scheduler.h"

struct room {
    _Atomic(size_t) taken;
    size_t limit; /* 0 for none */
};

/* Takes one place. Returns 0; -ETIMEDOUT; -ESHUTDOWN; or -ECANCELED once `group`, which may be
 * NULL, is cancelled. */
int room_take(struct room *room, struct scheduler *scheduler, filch_group *group, int64_t deadline);
void room_give(struct room *room, size_t places);
/* Call when the pool has closed, or the group was cancelled. */
void room_turn_away(struct room *room);

#endif
