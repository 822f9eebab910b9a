/* Purging: taking stale entries out of a queue, so that memory follows live work.
 *
 * Only a queue that is about to grow is purged, and not again until as many entries have come as it
 * kept. So a purge costs a constant per entry, and a pool that never takes a task out of turn pays
 * nothing.
 */
#include "task/queueing.h"

static bool is_stale(struct entry entry, void *unused)
{
    (void)unused;
    return entry_has_record(entry) && task_state(entry_task(entry)) != entry.arg;
}

static bool drop(struct entry entry, void *worker)
{
    task_release(entry_task(entry), worker, REF_PLACE);
    return false;
}

static bool count_if_stale(struct entry entry, void *count)
{
    *(int64_t *)count += is_stale(entry, nullptr);
    return false;
}

static bool may_hold_stale_entries(const struct scheduler *scheduler)
{
    return atomic_load_explicit(&scheduler->has_stale_entries, memory_order_relaxed);
}

/* The owner steals each entry and pushes back the live ones, which keeps their order. */
static void purge_deque(struct worker *worker)
{
    struct deque *deque = &worker->deque;
    int64_t stale = 0, end = deque_end(deque);
    unsigned section = read_section_begin();
    deque_find(deque, &WHOLE_QUEUE, count_if_stale, &stale);
    read_section_end(section);
    if (stale < deque_capacity(deque) / 2)
        return;

    for (struct entry entry; deque_start(deque) < end;) {
        if (deque_steal(deque, &entry) != STEAL_TAKEN)
            continue;
        if (is_stale(entry, nullptr))
            drop(entry, worker);
        else /* It needs no memory: the steal has made room. */
            deque_push(deque, &worker->scheduler->blocks, entry);
    }
    notify_moved(worker->scheduler, worker->producer, nullptr, 0);
    deque_find(deque, &WHOLE_QUEUE, wake_waiters_of_entry, nullptr);
}

bool make_room_in_deque(struct worker *worker)
{
    struct deque *deque = &worker->deque;
    if (deque_has_room(deque))
        return true;
    if (may_hold_stale_entries(worker->scheduler) && deque->cells &&
        deque_size(deque) == deque_capacity(deque))
        purge_deque(worker);
    return deque_reserve(deque, &worker->scheduler->blocks, 1);
}

bool make_room_in_lane(struct scheduler *scheduler, struct producer *producer,
                       enum priority priority)
{
    struct lane_writer *writer = &producer->writers[priority];
    if (lane_room(writer))
        return true;
    int64_t position = writer->segment ? writer->segment->positions.to : 0;
    if (may_hold_stale_entries(scheduler) && position > producer->purge_at[priority]) {
        unsigned section = read_section_begin();
        producer->purge_at[priority] =
            position + lane_purge(writer->lane, &scheduler->blocks, is_stale, drop, nullptr);
        read_section_end(section);
    }
    return writer->lane->shared || lane_make_room(writer, &scheduler->blocks);
}

void drop_all_entries(struct scheduler *scheduler)
{
    struct entry entry;
    struct lane_reader reader = {};
    task_list_release(task_list_take(&scheduler->mailbox));
    for (unsigned i = 0; i < table_count(&scheduler->workers); i++)
        while (deque_pop(&worker_at(scheduler, i)->deque, &entry))
            drop(entry, nullptr);
    for (unsigned i = 0; i < table_count(&scheduler->producers); i++)
        for (size_t priority = 0; priority < PRIORITIES; priority++)
            while (lane_take(&reader, &producer_at(scheduler, i)->lanes[priority],
                             &scheduler->blocks, &entry, 1))
                drop(entry, nullptr);
    lane_reader_close(&reader, &scheduler->blocks);
}
