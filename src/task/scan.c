/* Scanning for a group's queued tasks.
 *
 * A group notes the first deque and the first lane that its tasks go to, and where in them: its two
 * *extents*. If a task goes to any other queue, it notes only the kind of queue, as *scattered*.
 *
 * One round of a scan looks at these places, in order:
 * 1. The two extents.
 * 2. For each listed producer, the whole of each queue of a scattered kind. In the others, it looks
 *    only where a worker may have moved tasks: at the oldest few entries of a deque, where stolen
 *    ones land, and at the run that it has relayed into its own lane (scheduler/pick.h).
 *
 * Whoever queues or moves a task wakes the waiters for its tag afterwards. So a waiter whose scan
 * had already passed that place scans again.
 */
#include "task/help.h"

#include "scheduler/producer.h"

enum {
    DEQUE_EXTENT,
    LANE_EXTENT,
    FIRST_PRODUCER,
    PLACES_PER_PRODUCER = PRIORITIES + 1 /* its lanes, and then its worker's deque */
};

struct quarry {
    filch_group *group;
    struct worker *worker;
    struct claimed *claimed;
};

/* One of the two queues, or neither. */
struct place {
    const struct deque *deque;
    const struct lane *lane;
    struct range range;
};

static bool claim_if_in_group(struct entry entry, void *context)
{
    const struct quarry *quarry = context;
    return entry_has_record(entry) && entry.arg == quarry->group &&
           task_state(entry_task(entry)) == quarry->group &&
           help_claim(quarry->claimed, quarry->worker, entry_task(entry), quarry->group);
}

static void *queue_of(const struct extent *extent)
{
    return atomic_load_explicit(&extent->queue, memory_order_relaxed);
}

static int64_t start_of(const struct extent *extent)
{
    return atomic_load_explicit(&extent->from, memory_order_relaxed);
}

static struct place place_with(const filch_group *group, const struct producer *producer,
                               unsigned which)
{
    const struct worker *worker = producer_worker(producer);
    bool is_scattered = atomic_load_explicit(&group->scattered, memory_order_relaxed) >> which & 1;
    if (which < PRIORITIES) {
        bool may_be_relayed = which == PRIORITY_NORMAL && worker && !worker->is_caller &&
                              (queue_of(&group->in_lane) || is_scattered);
        const struct lane *lane = &producer->lanes[which];
        return (struct place){nullptr,
                              (is_scattered || may_be_relayed) && !lane->shared ? lane : nullptr,
                              WHOLE_QUEUE};
    }
    if (!worker || !queue_of(&group->in_deque))
        return (struct place){};
    return (struct place){
        &worker->deque,
        nullptr,
        {0, is_scattered ? INT64_MAX : deque_start(&worker->deque) + MOST_STOLEN}};
}

/* Moves the scan past producers that are not listed. False at the end of the round. */
static bool find_place(struct scan *scan, const filch_group *group, struct place *place)
{
    if (scan->place == DEQUE_EXTENT) {
        *place = (struct place){
            queue_of(&group->in_deque), nullptr, {start_of(&group->in_deque), INT64_MAX}};
        return true;
    }
    if (scan->place == LANE_EXTENT) {
        int64_t end = atomic_load_explicit(&group->in_lane.to, memory_order_relaxed);
        *place =
            (struct place){nullptr, queue_of(&group->in_lane), {start_of(&group->in_lane), end}};
        return true;
    }
    const struct scheduler *scheduler = group_scheduler(group);
    unsigned index = (scan->place - FIRST_PRODUCER) / PLACES_PER_PRODUCER;
    const struct producer *producer = producer_from(scheduler, &scheduler->listed, index);
    if (!producer)
        return false;
    if (producer->index != index)
        *scan = (struct scan){.place = FIRST_PRODUCER + producer->index * PLACES_PER_PRODUCER};
    *place = place_with(group, producer, (scan->place - FIRST_PRODUCER) % PLACES_PER_PRODUCER);
    return true;
}

static bool finish_round(struct scan *scan, struct quarry *quarry)
{
    for (struct place place; find_place(scan, quarry->group, &place); scan->place++) {
        if (!scan->is_under_way)
            scan->rest = place.range;
        scan->is_under_way =
            (place.deque && deque_find(place.deque, &scan->rest, claim_if_in_group, quarry)) ||
            (place.lane && lane_find(place.lane, &scan->rest, claim_if_in_group, quarry));
        if (scan->is_under_way)
            return true;
    }
    *scan = (struct scan){};
    return false;
}

bool scan_next(struct scan *scan, filch_group *group, struct worker *worker,
               struct claimed *claimed)
{
    if (help_claim_from_mailbox(claimed, worker, group))
        return true;
    struct quarry quarry = {group, worker, claimed};
    struct range newest = {deque_end(&worker->deque) - NEWEST_SCANNED_FIRST, INT64_MAX};
    bool was_under_way = scan->is_under_way;
    unsigned section = read_section_begin();
    bool found = deque_find(&worker->deque, &newest, claim_if_in_group, &quarry) ||
                 finish_round(scan, &quarry) || (was_under_way && finish_round(scan, &quarry));
    read_section_end(section);
    return found;
}
