/* Helping: how a waiting worker finds and runs the tasks that it waits for, and no others.
 *
 * They are usually the newest in its own deque. Otherwise it *scans* the places that their group
 * has noted, and claims them where they lie, which disturbs no other task's place in line.
 *
 * Each task that a waiter runs may wait in turn, so a thread helps only until it has used half of
 * the stack that it had at first. A task may count on a worker's stack, so for one that is no part
 * of an algorithm it also needs a quarter of that. Beyond those bounds it leaves the work to other
 * threads. If the pool has none to spare, it lends its place in the pool to a new thread, and
 * sleeps until that has run the task.
 */
#ifndef FILCH_TASK_HELP_H
#define FILCH_TASK_HELP_H

#include "task/group.h"
#include "task/run.h"

bool stack_is_low_slowly(struct thread *thread, const filch_group *group, uintptr_t position);

/* Whether it is too low for a task of that group, which may be NULL. */
static inline bool stack_is_low(struct thread *thread, const filch_group *group)
{
    uintptr_t position = (uintptr_t)__builtin_frame_address(0);
    /* A limit of 0 has not been worked out yet. */
    return unlikely(position <= thread->stack_limit - 1) &&
           stack_is_low_slowly(thread, group, position);
}

/* Runs the newest entries of the deque of the thread's innermost worker, while they have `tag` and,
 * unless that is NULL, are `only`. */
FORCE_INLINE void help_with_newest(struct thread *thread, struct worker *worker, void *tag,
                                   const struct task *only)
{
    if (stack_is_low(thread, only ? nullptr : tag))
        return;
    struct float_state own_state;
    float_state_save(&own_state);
    for (struct entry entry; deque_peek(&worker->deque, &entry) && entry.arg == tag &&
                             entry_has_record(entry) && (!only || entry_task(entry) == only) &&
                             deque_pop_peeked(&worker->deque);) {
        float_state_load(&worker->scheduler->float_state);
        task_run_entry(worker, entry);
    }
    float_state_load(&own_state);
    flush_deferred(worker);
}

/* Whether the waiting worker should claim a task that it could run. The group may be NULL. */
bool help_is_wanted(struct worker *worker, const filch_group *group);

/* A task that a waiter has claimed. */
struct claimed {
    struct worker *worker;
    struct task *task; /* NULL if there is none */
    uint64_t refs;
};

/* Runs it, in its own pool whichever the thread is in by now, and leaves `task` NULL. It may leave
 * a deferred decrement. */
void help_run(struct claimed *claimed);

/* False if the task is not in that state. */
bool help_claim(struct claimed *claimed, struct worker *worker, struct task *task, void *state);
/* Claims a task with the tag, if it had to be taken from the mailbox. */
bool help_claim_from_mailbox(struct claimed *claimed, struct worker *worker, void *tag);

/* Zeroed, it starts at the first place. */
struct scan {
    unsigned place;
    bool is_under_way;
    struct range rest; /* of that place */
};

/* Claims a task of the group, going on from the last. False only if a whole round found none. */
bool scan_next(struct scan *scan, filch_group *group, struct worker *worker,
               struct claimed *claimed);

#endif
