/* Putting tasks into a pool's queues.
 *
 * A submission has five steps:
 * 1. It *enters* the pool, which may refuse it, and which cannot stop now (scheduler/producer.h).
 * 2. It counts its task, so that the pool never looks quiescent while the task is in it.
 * 3. It queues the task.
 * 4. It notifies the pool (scheduler/notify.h), and wakes those who wait for the task's tag.
 * 5. It leaves.
 *
 * Queueing a task with a record cannot fail. For a thread without a producer, or without memory, it
 * goes to the *mailbox*: a list through the tasks themselves, which the next worker *delivers* into
 * its own lanes.
 */
#ifndef FILCH_TASK_QUEUEING_H
#define FILCH_TASK_QUEUEING_H

#include "scheduler/events.h"
#include "scheduler/notify.h"
#include "scheduler/quiescence.h"
#include "scheduler/registry.h"
#include "task/group.h"

/* A thread in a call that may add work. The fast paths never let its address escape, so that it
 * stays in registers. */
struct submitter {
    struct scheduler *scheduler;
    struct worker *worker;     /* NULL for an outsider */
    struct producer *producer; /* NULL for an outsider that has not entered */
    unsigned mode;
};

/* The calling thread, for work that needs no permission to go in. */
static inline struct submitter submitter_unchecked(struct scheduler *scheduler,
                                                   struct worker *worker)
{
    return (struct submitter){scheduler, worker, worker ? worker->producer : nullptr,
                              scheduler_mode(scheduler)};
}

/* On success submitter_leave must follow. */
FORCE_INLINE int submitter_enter(struct submitter *submitter, struct thread *thread,
                                 struct scheduler *scheduler)
{
    struct worker *worker = worker_of_thread(thread, scheduler);
    if (worker) {
        *submitter = submitter_unchecked(scheduler, worker);
        return unlikely(mode_lifecycle(submitter->mode) >= POOL_DISCARDING) ? -ESHUTDOWN : 0;
    }
    struct producer *producer = producer_of_thread(thread, scheduler);
    if (unlikely(!producer))
        return scheduler_is(scheduler, POOL_DRAINING) ? -ESHUTDOWN : -ENOMEM;
    *submitter =
        (struct submitter){scheduler, nullptr, producer, producer_enter(scheduler, producer)};
    if (likely(mode_lifecycle(submitter->mode) < POOL_DRAINING))
        return 0;
    producer_leave(producer);
    return -ESHUTDOWN;
}

static inline void submitter_leave(const struct submitter *submitter)
{
    if (!submitter->worker)
        producer_leave(submitter->producer);
}

static inline bool submitter_uses_deque(const struct submitter *submitter, enum priority priority)
{
    return submitter->worker && priority == PRIORITY_NORMAL && !(submitter->mode & MODE_FIFO);
}

static inline bool submitter_is_limited(const struct submitter *submitter)
{
    return (submitter->mode & MODE_LIMITED) && !submitter->worker;
}

/* Call after queueing. */
static inline void submitter_notify(const struct submitter *submitter, enum priority priority)
{
    bool is_shared = (submitter->mode & MODE_FIFO) && priority == PRIORITY_NORMAL;
    /* Orders the entry before the idle word and the waiters; pairs with their fences. */
    fence_full();
    notify_queued(submitter->scheduler,
                  is_shared ? submitter->scheduler->common : submitter->producer);
}

/* Counts and queues a plain task. submitter_notify must follow. */
FORCE_INLINE int submitter_push_plain(const struct submitter *submitter, filch_fn fn, void *arg)
{
    struct scheduler *scheduler = submitter->scheduler;
    struct entry entry = entry_of_function(fn, arg);
    count_submitted(scheduler, submitter->producer);
    record_entry_event(scheduler, submitter->producer, EVENT_QUEUED, entry);
    annotate_release((void *)(uintptr_t)entry.code);
    if (likely(submitter_uses_deque(submitter, PRIORITY_NORMAL)
                   ? deque_push(&submitter->worker->deque, &scheduler->blocks, entry)
                   : lane_push(&submitter->producer->writers[PRIORITY_NORMAL], &scheduler->blocks,
                               entry)))
        return 0;
    uncount_submitted(scheduler, submitter->producer);
    return -ENOMEM;
}

void extent_note_slowly(filch_group *group, struct extent *extent, void *queue, int64_t position,
                        unsigned scattered);

/* Tells the group where its next task will lie. */
FORCE_INLINE void extent_note(filch_group *group, struct extent *extent, void *queue,
                              int64_t position, bool group_was_empty, unsigned scattered)
{
    /* Then every such queue is scanned, and the extent would only cost a cache miss. */
    if (atomic_load_explicit(&group->scattered, memory_order_relaxed) & scattered)
        return;
    if (unlikely(atomic_load_explicit(&extent->queue, memory_order_relaxed) != queue))
        extent_note_slowly(group, extent, queue, position, scattered);
    else if (group_was_empty ||
             position < atomic_load_explicit(&extent->from, memory_order_relaxed))
        atomic_store_explicit(&extent->from, position, memory_order_relaxed);
}

FORCE_INLINE void group_note_lane(filch_group *group, const struct lane_writer *writer,
                                  enum priority priority, bool group_was_empty)
{
    int64_t position = lane_written(writer);
    extent_note(group, &group->in_lane, writer->lane, position, group_was_empty, 1U << priority);
    if (atomic_load_explicit(&group->in_lane.queue, memory_order_relaxed) == writer->lane)
        atomic_store_explicit(&group->in_lane.to, position + 1, memory_order_relaxed);
}

void task_queue_slowly(struct submitter submitter, struct task *task, bool group_was_empty);

/* Whether task_put may be used. */
FORCE_INLINE bool submitter_has_room(const struct submitter *submitter)
{
    return likely(submitter->worker ? deque_has_room(&submitter->worker->deque)
                                    : lane_room(&submitter->producer->writers[PRIORITY_NORMAL]));
}

/* The short way of task_queue, for normal priority in a pool that is neither fifo nor traced. */
FORCE_INLINE void task_put(const struct submitter *submitter, struct task *task, filch_group *group,
                           bool group_was_empty)
{
    struct entry entry = entry_of_task(task, group ? (void *)group : (void *)task);
    struct lane_writer *writer = &submitter->producer->writers[PRIORITY_NORMAL];
    struct deque *deque = submitter->worker ? &submitter->worker->deque : nullptr;
    if (group && deque)
        extent_note(group, &group->in_deque, deque, deque_end(deque), group_was_empty,
                    SCATTERED_IN_DEQUES);
    else if (group)
        group_note_lane(group, writer, PRIORITY_NORMAL, group_was_empty);
    task_set_state(task, entry.arg);
    if (deque)
        deque_put(deque, entry);
    else
        lane_put(writer, entry);
    submitter_notify(submitter, PRIORITY_NORMAL);
    wake_all(entry.arg);
}

/* Queues a task that is counted and claimed, with its place reference. */
FORCE_INLINE void task_queue(const struct submitter *submitter, struct task *task,
                             bool group_was_empty)
{
    if (unlikely(submitter->mode & (MODE_FIFO | MODE_TRACED)) || unlikely(task->priority) ||
        !submitter_has_room(submitter))
        task_queue_slowly(*submitter, task, group_was_empty);
    else
        task_put(submitter, task, task->group, group_was_empty);
}

/* Queues a counted task that is in state `from`, taking over its place reference. False if it has
 * been cancelled. The caller keeps its group alive. */
bool task_offer(const struct submitter *submitter, struct task *task, void *from);

/* Says that a waiting worker may have to run something that has just been queued. */
void call_for_helpers(struct scheduler *scheduler);

/* Moves the mailbox's tasks into the worker's lanes. Without memory for that it takes one for the
 * caller, with `tag` unless that is NULL, and is true. */
bool mailbox_deliver(struct worker *worker, const void *tag, struct entry *taken);
/* Puts back what was taken so. */
void mailbox_return(struct scheduler *scheduler, struct entry entry);

/* Call on claiming a queued task without taking its entry. */
static inline void note_stale_entry(struct scheduler *scheduler)
{
    if (unlikely(!atomic_load_explicit(&scheduler->has_stale_entries, memory_order_relaxed)))
        atomic_store_explicit(&scheduler->has_stale_entries, true, memory_order_relaxed);
}

/* purge.c: makes room for one entry, first taking stale ones out of a queue that would have to
 * grow. False if there is no memory. A shared lane may still refuse the push. */
bool make_room_in_deque(struct worker *worker);
bool make_room_in_lane(struct scheduler *scheduler, struct producer *producer,
                       enum priority priority);
/* Once the pool has stopped, when every entry is stale. */
void drop_all_entries(struct scheduler *scheduler);

#endif
