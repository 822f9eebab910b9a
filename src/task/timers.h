/* Tasks that wait for a time. Any thread adds them to an inbox, and the manager keeps the heap.
 *
 *     adder                          manager
 *     1. push the task               1. publish `alarm`, when it will next look
 *     2. full fence                  2. full fence
 *     3. wake the manager if the     3. empty the inbox once more
 *        task is due before `alarm`
 *
 * Thanks to the fences, either the manager finds the task or the adder sees the alarm.
 *
 * The manager also lists each group's delayed tasks in the group. Cancelling a group *recalls* it:
 * the manager goes through that list and queues those tasks at once, to be cancelled by a worker.
 *
 * Only the manager may touch the heap, so a task that has been cancelled or recalled stays in it.
 * Once that is true of half of all, the manager *purges* the heap of them in one pass.
 */
#ifndef FILCH_TASK_TIMERS_H
#define FILCH_TASK_TIMERS_H

#include "queue/timer_heap.h"
#include "task/room.h"
#include "task/task.h"

struct timers {
    alignas(CACHE_LINE) _Atomic(struct task *) inbox;
    _Atomic(filch_group *) recalled;
    _Atomic(size_t) count;     /* in the inbox and the heap */
    _Atomic(size_t) cancelled; /* since the last purge */
    _Atomic(int64_t) alarm;
    _Atomic(bool) purge_is_requested, purge_is_planned;

    /* The manager's. */
    alignas(CACHE_LINE) struct timer_heap heap;
    struct task *unsorted; /* those for which the heap had no memory */
    int64_t purged_at;
};

/* A scheduler, and what this layer adds to it. A pool begins with one. */
struct task_pool {
    struct scheduler scheduler;
    alignas(CACHE_LINE) struct room room;
    struct timers timers;
};

static inline struct task_pool *task_pool_of(struct scheduler *scheduler)
{
    return (struct task_pool *)scheduler;
}

/* timers.c, for any thread. */

void timers_init(struct timers *timers);
/* Gives a claimed task the state, and hands it to the manager with a place reference. */
void timers_add(struct task *task, void *state);
/* Says that a task among the timers has been claimed. */
void timers_note_cancelled(struct scheduler *scheduler);
/* Has the manager subscribe the group if it needs that, and end its delays if it is cancelled. Call
 * after cancelling a group that has delayed tasks, and a full fence. */
void timers_recall(filch_group *group);
/* Call after closing the pool: has every task that is no longer wanted fall due. */
void timers_request_purge(struct scheduler *scheduler);
bool timers_are_mostly_cancelled(const struct timers *timers);
/* Returns the recalled groups, each with a reference. */
filch_group *timers_take_recalled(struct timers *timers, bool for_good);

/* timer_service.c, for the manager. */

/* Lets tasks fall due, and returns when to call again. */
int64_t timers_service(struct scheduler *scheduler, int64_t now);
void timers_destroy(struct scheduler *scheduler);

#endif
