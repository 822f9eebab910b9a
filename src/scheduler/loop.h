/* Loops: a range of indices that the calling thread runs with whichever others are free.
 *
 * The thread that starts a loop is its *owner*. It posts the loop on a board (scheduler/board.h),
 * works through its own share and then through what nobody has come for, and waits only for pieces
 * that are under way. Meanwhile it helps with the forks and loops inside those.
 */
#ifndef FILCH_SCHEDULER_LOOP_H
#define FILCH_SCHEDULER_LOOP_H

#include "base/loop.h"

struct worker;

/* `worker` is the thread's innermost; without one, or without memory, the thread works alone.
 * Loops with the same `code` and a like count are expected to cost alike. The thread must have a
 * frame. */
void loop_run(struct worker *worker, const struct loop *loop, uintptr_t code);

#endif
