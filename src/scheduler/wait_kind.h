/* What a thread can wait for. */
#ifndef FILCH_SCHEDULER_WAIT_KIND_H
#define FILCH_SCHEDULER_WAIT_KIND_H

enum wait_kind {
    WAIT_NONE,
    WAIT_REGION, /* filch_blocking_begin */
    WAIT_FUTURE,
    WAIT_GROUP,
    WAIT_FORK, /* the object is its slot */
    WAIT_ROOM, /* of these two, a scheduler */
    WAIT_POOL
};

#endif
