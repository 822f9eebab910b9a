/* Which task a worker takes next.
 *
 * As a rule: high priority, then its own newest task, then the injection queue, then low priority.
 * Every few picks one of the places that the rule would starve has the first turn instead.
 *
 * Tasks leave a lane one at a time, unless they are short and other workers are at the same lane.
 * Then a worker claims a run of them and *relays* it into its own lane. There others can still take
 * them, and the worker finishes them in order before it takes from any other lane, so the oldest
 * unfinished task of a producer is always running or next in line.
 */
#ifndef FILCH_SCHEDULER_PICK_H
#define FILCH_SCHEDULER_PICK_H

#include "scheduler/worker.h"

enum {
    PICKS_PER_TURN = 32,
    FLOOD_TASK_TIME = 250,               /* a turn's worth of tasks this short makes a flood */
    FLOOD_GATHER_TIME = 10 * MICROSECOND /* how long a flood is left to gather */
};

bool pick_slowly(struct worker *worker, struct task *task);

/* False if nothing is queued, other than in other workers' deques. */
static inline bool pick(struct worker *worker, struct task *task)
{
    struct picker *picker = &worker->picker;
    if (likely(++picker->picks % PICKS_PER_TURN != 0 &&
               !atomic_load_explicit(&worker->scheduler->notices, memory_order_relaxed))) {
        if (picker->relaying ? lane_take_next(&picker->relay_reader, task)
                             : deque_pop(&worker->deque, task) ||
                                   lane_take_next(&picker->readers[RANK_NORMAL], task))
            return true;
    }
    return pick_slowly(worker, task);
}

/* Like pick, but no place has a turn, so it runs nothing: the searcher may yet owe a look. */
static inline bool pick_after_search(struct worker *worker, struct task *task)
{
    worker->picker.picks -= (worker->picker.picks + 1) % PICKS_PER_TURN == 0;
    return pick(worker, task);
}

/* Steals the victim's oldest task, and up to half of the rest into the worker's own deque. */
bool pick_steal(struct worker *worker, struct worker *victim, struct task *task);

/* Unpins the segments that the worker was reading. */
void pick_let_go(struct worker *worker);

#endif
