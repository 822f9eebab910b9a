#include "scheduler/scheduler.h"

#include "scheduler/forks.h"
#include "scheduler/job.h"
#include "sleep/lot.h"

const char broad_wait_key;

static void ring_for_sweep(struct reclaim *reclaim)
{
    scheduler_ring_manager(container_of(reclaim, struct scheduler, reclaim));
}

int scheduler_init(struct scheduler *scheduler, const struct scheduler_options *options)
{
    static _Atomic(uint64_t) last_id;
    scheduler->id = atomic_fetch_add_explicit(&last_id, 1, memory_order_relaxed) + 1;
    scheduler->options = *options;
    atomic_init(&scheduler->mode, (options->fifo ? MODE_FIFO : 0U) |
                                      (options->queue_limit ? MODE_LIMITED : 0U) |
                                      (barrier_prepare() ? 0U : MODE_NO_BARRIER));
    pthread_mutex_init(&scheduler->roster_lock, NULL);
    pthread_mutex_init(&scheduler->events_lock, NULL);
    reclaim_init(&scheduler->reclaim, &options->allocator, options->forked, ring_for_sweep);
    record_heap_init(&scheduler->records, &scheduler->reclaim);
    timers_init(&scheduler->timers);
    if (!options->fifo)
        return 0;

    /* The shared lane lies in a port that no thread owns, so that it is found like any other. */
    struct port *common = port_create(scheduler, scheduler);
    if (!common || !lane_init_shared(&common->lanes[RANK_NORMAL], &scheduler->reclaim))
        return -ENOMEM;
    scheduler->shared_lane = &common->lanes[RANK_NORMAL];
    return 0;
}

void scheduler_close(struct scheduler *scheduler, void (*on_unused)(struct record_heap *))
{
    timers_destroy(scheduler);
    job_release_list(job_list_take(&scheduler->mailbox));
    for (unsigned i = 0; i < roster_count(&scheduler->workers); i++)
        worker_close(worker_at(scheduler, i));
    for (unsigned i = 0; i < roster_count(&scheduler->ports); i++)
        port_close(scheduler, port_at(scheduler, i));
    record_heap_close(&scheduler->records, on_unused);
}

void scheduler_destroy(struct scheduler *scheduler)
{
    const filch_allocator *allocator = &scheduler->options.allocator;
    for (unsigned i = 0; i < roster_count(&scheduler->workers); i++)
        memory_release(allocator, worker_at(scheduler, i), sizeof(struct worker));
    for (unsigned i = 0; i < roster_count(&scheduler->ports); i++)
        port_destroy(scheduler, port_at(scheduler, i));
    roster_destroy(&scheduler->workers, allocator);
    roster_destroy(&scheduler->ports, allocator);
    reclaim_destroy(&scheduler->reclaim);
    pthread_mutex_destroy(&scheduler->roster_lock);
    pthread_mutex_destroy(&scheduler->events_lock);
}

/* A worker that finds work on its way to sleep picks itself, which takes no system call. */
static bool wake_parked_worker(struct scheduler *scheduler)
{
    struct worker *worker = worker_here(scheduler);
    if (!worker || !idle_claim(&scheduler->idle, worker_index(worker))) {
        int index = idle_claim_any(&scheduler->idle);
        if (index < 0)
            return false;
        worker = worker_at(scheduler, (unsigned)index);
    }
    parker_release(&worker->parker);
    return true;
}

void scheduler_wake(struct scheduler *scheduler)
{
    switch (idle_announce(&scheduler->idle)) {
    case IDLE_WAKE_WORKER:
        if (wake_parked_worker(scheduler))
            break;
        idle_post_vacancy(&scheduler->idle);
        scheduler_ring_manager(scheduler);
        break;
    case IDLE_WAKE_MANAGER:
        scheduler_ring_manager(scheduler);
        break;
    case IDLE_SATURATED:
        atomic_fetch_add_explicit(&scheduler->saturations, 1, memory_order_relaxed);
        scheduler_review_spare(scheduler);
        break;
    case IDLE_NOTHING:
        break;
    }
}

void scheduler_fill_vacancies(struct scheduler *scheduler)
{
    struct idle *idle = &scheduler->idle;
    while (idle_has_vacancy(idle) && idle_has_parked(idle) && idle_take_vacancy(idle)) {
        if (!wake_parked_worker(scheduler)) {
            idle_post_vacancy(idle);
            scheduler_ring_manager(scheduler);
        }
    }
}

bool scheduler_has_injected(struct scheduler *scheduler)
{
    bool found = atomic_load_explicit(&scheduler->mailbox, memory_order_relaxed) != NULL;
    unsigned section = reclaim_read_begin(&scheduler->reclaim);
    for (unsigned i = roster_count(&scheduler->ports); !found && i-- > 0;)
        for (size_t rank = 0; !found && rank < RANKS; rank++)
            found = lane_has_work(&port_at(scheduler, i)->lanes[rank]);
    reclaim_read_end(&scheduler->reclaim, section);
    return found;
}

enum { HAS_TASKS = 1, HAS_FORKS = 2 };

static unsigned survey(struct scheduler *scheduler)
{
    unsigned found = 0;
    for (unsigned i = roster_count(&scheduler->workers); i-- > 0;) {
        const struct worker *worker = worker_at(scheduler, i);
        if (!fork_state_is_quiet(fork_stack_state(&worker->forks)))
            return HAS_FORKS;
        if (deque_size(&worker->deque) > 0)
            found = HAS_TASKS;
    }
    return found || scheduler_has_injected(scheduler) ? HAS_TASKS : 0;
}

bool scheduler_has_work(struct scheduler *scheduler)
{
    return survey(scheduler) != 0;
}

void scheduler_look_again(struct scheduler *scheduler)
{
    unsigned found = survey(scheduler);
    if (found == HAS_FORKS)
        forks_announce(scheduler);
    else if (found == HAS_TASKS)
        scheduler_announce(scheduler);
}

void scheduler_review_spare(const struct scheduler *scheduler)
{
    if (!scheduler_has_thread_to_spare(scheduler))
        lot_signal(&broad_wait_key);
}

void scheduler_set_short_of_threads(struct scheduler *scheduler, bool is_short)
{
    if (is_short == atomic_load_explicit(&scheduler->short_of_threads, memory_order_relaxed))
        return;
    atomic_store_explicit(&scheduler->short_of_threads, is_short, memory_order_relaxed);
    /* Orders the flag before the signal; pairs with the fence in lot_prepare. */
    fence_full();
    scheduler_review_spare(scheduler);
}

void scheduler_give_slot(struct scheduler *scheduler)
{
    bool look_again;
    idle_give_slot(&scheduler->idle, &look_again);
    scheduler_review_spare(scheduler);
    if (look_again)
        scheduler_look_again(scheduler);
}
