#include "scheduler/timers.h"

#include "scheduler/job.h"

enum {
    INBOX_BATCH = 4096, /* sorting more at once would make the next timer late */
    SWEEP_INTERVAL = 10 * MILLISECOND
};

void timers_init(struct timers *timers)
{
    atomic_init(&timers->alarm, FILCH_FOREVER);
}

void timers_destroy(struct scheduler *scheduler)
{
    struct timers *timers = &scheduler->timers;
    job_release_list(job_list_take(&timers->inbox));
    job_release_list(timers->unsorted);
    for (size_t i = 0; i < timers->heap.count; i++)
        job_release(timers->heap.entries[i].job, NULL, 1);
    timer_heap_destroy(&timers->heap, &scheduler->reclaim);
}

void timers_add(struct scheduler *scheduler, struct job *job)
{
    struct timers *timers = &scheduler->timers;
    int64_t due = job->kind->due(job);
    size_t count = atomic_fetch_add_explicit(&timers->count, 1, memory_order_relaxed) + 1;
    job_list_push(&timers->inbox, job);
    /* Orders the job before the alarm; pairs with the fence in timers_service. */
    fence_after_rmw();
    if (due < atomic_load_explicit(&timers->alarm, memory_order_relaxed) ||
        count % INBOX_BATCH == 0)
        scheduler_ring_manager(scheduler);
}

static bool is_mostly_cancelled(const struct timers *timers)
{
    size_t count = atomic_load_explicit(&timers->count, memory_order_relaxed);
    return count && 2 * atomic_load_explicit(&timers->cancelled, memory_order_relaxed) >= count;
}

void timers_note_cancelled(struct scheduler *scheduler)
{
    struct timers *timers = &scheduler->timers;
    /* Publishes the claim; pairs with the acquire in sweep. */
    atomic_fetch_add_explicit(&timers->cancelled, 1, memory_order_release);
    /* Orders the count before the plan; pairs with the fence in timers_service. */
    fence_after_rmw();
    if (is_mostly_cancelled(timers) &&
        !atomic_load_explicit(&timers->sweep_planned, memory_order_relaxed)) {
        atomic_store_explicit(&timers->sweep_planned, true, memory_order_relaxed);
        scheduler_ring_manager(scheduler);
    }
}

void timers_request_sweep(struct scheduler *scheduler)
{
    /* Publishes the reason; pairs with the acquire in timers_service. */
    atomic_exchange_explicit(&scheduler->timers.sweep_requested, true, memory_order_release);
    scheduler_ring_manager(scheduler);
}

static void fall_due(struct job *job)
{
    struct timers *timers = &scheduler_of(&job->record)->timers;
    atomic_fetch_sub_explicit(&timers->count, 1, memory_order_relaxed);
    job->kind->fall_due(job);
}

static bool fall_due_if_unwanted(struct job *job)
{
    if (job_state(job) && !job->kind->is_unwanted(job))
        return false;
    fall_due(job);
    return true;
}

/* Moves a list into the heap. Returns when the first of those that did not fit is due. */
static int64_t sort(struct scheduler *scheduler, struct job *list, int64_t now)
{
    struct timers *timers = &scheduler->timers;
    int64_t earliest = FILCH_FOREVER;
    for (struct job *job = list, *next; job; job = next) {
        next = job->next;
        struct timer_entry entry = {job->kind->due(job), job};
        if (fall_due_if_unwanted(job) || timer_heap_push(&timers->heap, &scheduler->reclaim, entry))
            continue;
        if (entry.due <= now) {
            fall_due(job);
        } else {
            job->next = timers->unsorted;
            timers->unsorted = job;
            earliest = time_min(earliest, entry.due);
        }
    }
    return earliest;
}

static void sweep(struct timers *timers, int64_t now)
{
    /* Pairs with the release in timers_note_cancelled. */
    atomic_exchange_explicit(&timers->cancelled, 0, memory_order_acquire);
    timer_heap_sweep(&timers->heap, fall_due_if_unwanted);
    timers->swept_at = now;
}

int64_t timers_service(struct scheduler *scheduler, int64_t now)
{
    struct timers *timers = &scheduler->timers;
    /* Pairs with the release in timers_request_sweep. */
    if (atomic_exchange_explicit(&timers->sweep_requested, false, memory_order_acquire) ||
        (is_mostly_cancelled(timers) && now >= timers->swept_at + SWEEP_INTERVAL))
        sweep(timers, now);
    struct job *unsorted = timers->unsorted;
    timers->unsorted = NULL;
    int64_t next = sort(scheduler, unsorted, now);
    while (timer_heap_earliest(&timers->heap) <= now)
        fall_due(timer_heap_pop(&timers->heap));

    next = time_min(next, timer_heap_earliest(&timers->heap));
    atomic_store_explicit(&timers->alarm, next, memory_order_relaxed);
    atomic_store_explicit(&timers->sweep_planned, false, memory_order_relaxed);
    /* Orders those before the inbox; pairs with timers_add and timers_note_cancelled. */
    fence_full();
    struct job *arrivals = job_list_take(&timers->inbox);
    /* Orders their arrival before the test of whether they are wanted; pairs with the fence of a
     * canceller that came too early to find them. */
    fence_full();
    next = time_min(next, sort(scheduler, arrivals, now));
    next = time_min(next, timer_heap_earliest(&timers->heap));
    timer_heap_trim(&timers->heap, &scheduler->reclaim);

    if (is_mostly_cancelled(timers)) {
        atomic_store_explicit(&timers->sweep_planned, true, memory_order_relaxed);
        next = time_min(next, timers->swept_at + SWEEP_INTERVAL);
    }
    /* An earlier alarm needs no fence: whoever saw the later one has rung, or need not. */
    atomic_store_explicit(&timers->alarm, next, memory_order_relaxed);
    return next;
}
