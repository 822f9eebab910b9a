/* Which work a worker takes next.
 *
 * The usual order is:
 * 1. the mailbox, and then high priority and due timers, while they have a notice up;
 * 2. the tasks that it has relayed, and then the newest in its own deque;
 * 3. begun work;
 * 4. the lanes of normal priority, and then those of low priority.
 * That order could starve the lanes, the worker's oldest task and other workers' work. So at fixed
 * intervals one of those has its *turn*, and comes first but for the mailbox (policy/picking.h).
 *
 * *Begun work* is what a worker had queued or forked when it blocked or left. Something probably
 * waits for it, so it goes before new work from outside. While tasks block too briefly for the
 * monitor to tell which do, every deque counts as begun work.
 *
 * Tasks leave a lane one at a time, unless they are short and other workers are at the same lane.
 * Then a worker claims a run of them, starts the first and *relays* the rest: it moves them to its
 * own lane, where others can still take them. A later task may wait for a relayed one. So the
 * worker takes those in order, before any other lane of normal priority, and even in a pool with a
 * surplus it does not park until they are gone.
 */
#ifndef FILCH_SCHEDULER_PICK_H
#define FILCH_SCHEDULER_PICK_H

#include "scheduler/worker.h"

enum found {
    FOUND_NOTHING,
    FOUND_ENTRY,
    FOUND_FORK, /* stolen: forks_run_stolen must follow */
    FOUND_LOOP, /* nothing is taken yet: loop_help should follow */
    FOUND_MAIL  /* nothing is taken: the caller is to deliver the mailbox, and try again */
};

struct work {
    struct entry entry;
    filch_impl_slot *fork;
    struct worker *victim; /* of the fork */
    struct board *board;   /* of the loop */
};

enum found pick_slowly(struct worker *worker, struct work *work);

/* It finds nothing if all that is queued lies with other running workers. */
static inline enum found pick(struct worker *worker, struct work *work)
{
    struct picker *picker = &worker->local.picker;
    if (likely(++picker->picks % PICKS_PER_TURN != 0 &&
               !atomic_load_explicit(&worker->scheduler->notices, memory_order_relaxed))) {
        if (picker->is_relaying
                ? lane_take_next(&picker->relay_reader, &work->entry)
                : deque_pop(&worker->deque, &work->entry) ||
                      lane_take_next(&picker->readers[PRIORITY_NORMAL], &work->entry))
            return FOUND_ENTRY;
    }
    return pick_slowly(worker, work);
}

/* The kinds of work for which a worker can get an extra permit. */
enum urgency { URGENT_TIMERS, URGENT_HIGH, URGENT_QUEUED };

bool urgent_work_waits(struct scheduler *scheduler, enum urgency urgency);
/* Takes only that kind of work, and never a fork. */
enum found pick_urgent(struct worker *worker, enum urgency urgency, struct work *work);

/* Steals the victim's oldest entry and, if the worker's own deque is empty, up to half of the rest
 * into that. So stolen entries are always among the MOST_STOLEN oldest of a deque. */
bool pick_steal(struct worker *worker, struct worker *victim, struct entry *entry);

/* Pauses after a race that the worker has lost in a crowd. */
void pick_back_off(struct worker *worker);

/* Makes the worker's thread block the signals that the source of its next work blocks. */
void pick_adopt_signals(struct worker *worker, const struct producer *source);

/* Unpins the segments that the worker was reading. */
void pick_let_go(struct worker *worker);

#endif
