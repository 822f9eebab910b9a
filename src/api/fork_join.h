/* Entering a pool for a fork-join or an algorithm. It cannot fail. */
#ifndef FILCH_API_FORK_JOIN_H
#define FILCH_API_FORK_JOIN_H

#include "scheduler/frame.h"

struct root {
    filch_impl_thunk thunk;
    void *payload;
    struct frame *frame; /* with its home; it is pushed on whichever thread runs the thunk */
    enum frame_role role;
    const char *name; /* of an algorithm, or NULL */
};

/* The calling thread runs it, and alone if `scheduler` is NULL or closed. Only a pool that is
 * paused or fifo gives it to a worker instead. */
void run_in_pool(struct thread *thread, struct scheduler *scheduler, const struct root *root);

#endif
