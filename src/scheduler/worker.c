/* The worker's loop. */
#include "scheduler/worker.h"

#include "scheduler/forks.h"
#include "scheduler/job.h"
#include "scheduler/pick.h"
#include "scheduler/quiescence.h"
#include "scheduler/search.h"
#include "scheduler/watch.h"

static inline unsigned mode_before_task(const struct scheduler *scheduler)
{
    /* Pairs with the release in pool/control.c's set_paused. */
    unsigned mode = atomic_load_explicit(&scheduler->mode, memory_order_acquire);
    annotate_acquire(&scheduler->mode);
    return mode;
}

/* A task that was taken just as the pool paused waits here, and keeps its place in line. */
static unsigned await_resume(struct worker *worker)
{
    struct scheduler *scheduler = worker->scheduler;
    /* The entry may be stale, and the pool quiescent. */
    worker_end_stint(worker);
    fence_full();
    quiescence_check(scheduler);
    watch_stint_end(worker, clock_now());
    unsigned mode;
    for (;;) {
        uint32_t ticket = lot_prepare(&scheduler->mode);
        if (!((mode = mode_before_task(scheduler)) & MODE_PAUSED))
            break;
        lot_sleep(&scheduler->mode, ticket, FILCH_FOREVER);
    }
    worker_set_activity(worker, WORKER_BUSY);
    watch_stint_begin(worker, clock_now());
    return mode;
}

static inline void run(struct worker *worker, struct task task)
{
    unsigned mode = mode_before_task(worker->scheduler);
    if (unlikely(mode & MODE_PAUSED))
        mode = await_resume(worker);

    if (task_is_job(task)) {
        /* In a flood, the jobs that come next lie behind this one. */
        if (worker->picker.in_flood)
            job_prefetch_later(task_job(task));
        job_run_entry(task, worker);
        return;
    }
    worker_repay(worker);
    counter_add(&worker->started, 1);
    annotate_acquire((void *)task.code);
    watch_plain_begin(worker, mode, task);
    if (likely(!(mode & MODE_DISCARDING)))
        ((filch_fn)task.code)(task.arg);
    else
        counter_add(&worker->cancelled, 1);
    watch_plain_end(worker);
    counter_add(&worker->finished, 1);
}

void worker_run(struct worker *worker, struct task task)
{
    run(worker, task);
}

static inline bool may_take_more(struct worker *worker)
{
    /* A task forked, and this is the child: the thread has nothing to return to. */
    if (scheduler_is_orphaned(worker->scheduler))
        pthread_exit(NULL);
    if (unlikely(worker_slot(worker) != SLOT_HELD))
        worker_hold_slot(worker);
    /* Later tasks, which others have taken, may be waiting for the relayed ones. */
    return !idle_has_surplus(idle_read(&worker->scheduler->idle)) || worker->picker.relaying;
}

static void become_searcher(struct worker *worker)
{
    worker_end_stint(worker);
    idle_begin_search(&worker->scheduler->idle);
    quiescence_check(worker->scheduler);
}

/* Gives up the searcher's slot. Returns the end of its nap, if it takes one. */
static int64_t park(struct worker *worker, bool stays)
{
    struct scheduler *scheduler = worker->scheduler;
    int64_t now = clock_now();
    int64_t nap = stays ? search_nap_length(worker) : 0;
    bool napping = nap != 0, look_again;

    watch_worker(worker, EVENT_PARK);
    forks_trim(&worker->forks);
    pick_let_go(worker);
    worker_disown_slot(worker);
    worker_set_activity(worker, stays ? WORKER_PARKED : WORKER_ABSENT);
    atomic_store_explicit(&worker->parked_at, now, memory_order_relaxed);
    if (stays)
        idle_list(&scheduler->idle, worker_index(worker));
    idle_park(&scheduler->idle, &napping, &look_again);

    scheduler_fill_vacancies(scheduler);
    if (look_again)
        scheduler_look_again(scheduler);
    if (atomic_load_explicit(&scheduler->wants_park_notice, memory_order_relaxed) &&
        atomic_exchange_explicit(&scheduler->wants_park_notice, false, memory_order_relaxed))
        scheduler_ring_manager(scheduler);
    return napping ? now + nap : FILCH_FOREVER;
}

/* False if the worker is to exit; otherwise whoever woke it has counted it as a searcher. */
static bool sleep_until_needed(struct worker *worker, int64_t nap_end)
{
    struct scheduler *scheduler = worker->scheduler;
    bool woken = false;
    if (nap_end != FILCH_FOREVER) {
        woken = parker_wait(&worker->parker, nap_end);
        if (idle_end_nap(&scheduler->idle))
            forks_announce(scheduler);
    }
    if (!woken && !(scheduler_mode(scheduler) & MODE_STOPPING))
        parker_wait(&worker->parker, FILCH_FOREVER);
    return !atomic_load_explicit(&worker->dismissed, memory_order_relaxed) &&
           !(scheduler_mode(scheduler) & MODE_STOPPING);
}

static void wake_as_searcher(struct worker *worker)
{
    int64_t parked_at = atomic_load_explicit(&worker->parked_at, memory_order_relaxed);
    search_note_wake(worker, clock_now() - parked_at);
    counter_add(&worker->wakeups, 1);
    watch_worker(worker, EVENT_WAKE);
    atomic_store_explicit(&worker->slot, SLOT_HELD, memory_order_relaxed);
    worker_set_activity(worker, WORKER_SEARCHING);
}

static void arrive(struct worker *worker, struct visit *visit)
{
    struct reclaim *reclaim = &worker->scheduler->reclaim;
    /* A thread's first read section takes locks. */
    reclaim_read_end(reclaim, reclaim_read_begin(reclaim));
    atomic_store_explicit(&worker->identity, thread_identity(), memory_order_relaxed);
    visit_begin(&this_thread, visit, worker);
    watch_arrive(worker);
}

void worker_serve(struct worker *worker)
{
    struct visit visit;
    arrive(worker, &visit);
    for (int64_t nap_end = FILCH_FOREVER; sleep_until_needed(worker, nap_end);) {
        wake_as_searcher(worker);
        while (search_and_run(worker)) {
            for (struct task task; may_take_more(worker) && pick(worker, &task);)
                run(worker, task);
            become_searcher(worker);
        }
        nap_end = park(worker, true);
    }
    watch_leave(worker);
    worker_set_activity(worker, WORKER_ABSENT);
    visit_end(&this_thread, &visit);
}

void worker_serve_once(struct worker *worker)
{
    struct visit visit;
    arrive(worker, &visit);
    wake_as_searcher(worker);
    /* It takes no naps, which are what would make it willing to search again. */
    worker->searcher.crumbs = 0;
    if (search_and_run(worker)) {
        may_take_more(worker);
        become_searcher(worker);
    }
    park(worker, false);
    watch_leave(worker);
    visit_end(&this_thread, &visit);
}
