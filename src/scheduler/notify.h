/* Notifying: making sure that queued work gets a thread. sync/idle.h decides whom to wake.
 *
 * Searches look only at *listed* producers, so that those that are empty or gone cost nothing:
 *
 *     whoever queues work            whoever unlists an empty producer
 *     1. publish the work            1. take it off the list
 *     2. full fence                  2. full fence
 *     3. list the producer,          3. look at its queues again, and if they hold work,
 *        unless it is listed            list it again and notify on its behalf
 *
 * Thanks to the fences, at least one of them lists the producer. That one notifies afterwards, so
 * it does no harm if another thread looked in between and saw nothing.
 *
 * Exposed forks and loops are queued work too. For those the notifier also looks for a parked
 * joiner that could take them (scheduler/join.c).
 *
 * A worker that waits for a group or a future runs the tasks that it waits for (task/help.h). Some
 * it would rather *leave* to other threads, such as all of them when its stack is low. That is safe
 * only while the pool has a thread to spare: a searcher, or a worker that is parked or can be
 * started. So such a waiter also sleeps on helpers_key, and is woken when there is none:
 *
 *     whoever leaves work            whoever finds the pool out of threads
 *     1. set `work_was_left`         1. change the idle word
 *     2. full fence                  2. full fence
 *     3. read the idle word          3. if the flag is set, clear it and wake helpers_key
 *
 * Either the waiter sees that no thread is spare, or it is woken and sees that then. In both cases
 * it runs the task itself.
 *
 * A *notice* is a flag that tells busy workers to look at a place that they usually skip. It is
 * posted after the work is queued. Whoever clears it looks at the place again, as in the first
 * table, so no work is left there without a notice.
 */
#ifndef FILCH_SCHEDULER_NOTIFY_H
#define FILCH_SCHEDULER_NOTIFY_H

#include "scheduler/worker.h"

static inline bool notify_is_needed(const struct scheduler *scheduler,
                                    const struct producer *holder)
{
    return unlikely(!(atomic_load_explicit(holder->listed_word, memory_order_relaxed) &
                      holder->listed_bit)) ||
           unlikely(idle_needs_notifying(idle_read(&scheduler->idle)));
}

void notify_slowly(struct scheduler *scheduler, struct producer *holder);

/* Call after queueing an entry with that producer or its worker, and a full fence. */
static inline void notify_queued(struct scheduler *scheduler, struct producer *holder)
{
    if (notify_is_needed(scheduler, holder))
        notify_slowly(scheduler, holder);
}

/* The same for exposed forks and loops, which a parked joiner may be the one to take. */
void notify_forks(struct worker *owner);
/* The same two for work that needs no listing. */
void notify_workers(struct scheduler *scheduler);
void notify_joiners_and_workers(struct scheduler *scheduler);
/* For a thread that has found more work than it can do; see sync/idle.h. */
void recruit_workers(struct scheduler *scheduler);
/* Call after notifying of high-priority work, which may need an extra permit. */
void notify_urgent(struct scheduler *scheduler);
/* For entries that have moved to this producer's queues, which a waiter may have missed. */
void notify_moved(struct scheduler *scheduler, struct producer *holder, const struct entry *entries,
                  unsigned count);
/* An entry_matcher that wakes those who wait for the entry's tag, and accepts none. */
bool wake_waiters_of_entry(struct entry entry, void *unused);

/* Looks at every queue, and notifies if it finds work. */
void look_again(struct scheduler *scheduler);
bool scheduler_has_work(struct scheduler *scheduler);
/* In a read section. */
bool producer_has_entries(const struct producer *producer);
/* Unlists the empty producers, except those of other awake workers, which do so as they park. */
void unlist_idle_producers(struct scheduler *scheduler);

void give_permit(struct scheduler *scheduler);
/* Gives back a permit that was taken to wake a joiner, and looks for the next joiner to wake. */
void pass_permit_on(struct scheduler *scheduler);
/* Gives vacancies to parked workers, while there are both. */
void fill_vacancies(struct scheduler *scheduler);

static inline bool notice_is_up(const struct scheduler *scheduler, unsigned notice)
{
    return (atomic_load_explicit(&scheduler->notices, memory_order_relaxed) & notice) != 0;
}

void notice_post(struct scheduler *scheduler, unsigned notice);
/* It ends with a full fence, and the caller must then look at the place again. */
void notice_clear(struct scheduler *scheduler, unsigned notice);

/* Reads the calling thread's signal mask for its work, unless it is one of the pool's own. That is
 * a system call, so it is done only where a thread is being woken anyway. */
void producer_note_signals(struct scheduler *scheduler, struct producer *producer);

static inline const void *helpers_key(const struct scheduler *scheduler)
{
    return &scheduler->work_was_left;
}

/* True if the caller may leave work to another thread. See the second table above. */
bool may_leave_work(struct scheduler *scheduler);
/* Call after a full fence, when the pool may have run out of threads. */
void review_left_work(struct scheduler *scheduler);

#endif
