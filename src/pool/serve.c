/* The worker's loop: sleep, search, run tasks until there are none, and park again. */
#include "pool/pool.h"
#include "scheduler/fork_memory.h"
#include "scheduler/forks.h"
#include "scheduler/loop_help.h"
#include "scheduler/permit.h"
#include "scheduler/search.h"
#include "scheduler/wait.h"
#include "task/queueing.h"
#include "task/run.h"

static inline unsigned mode_before_task(const struct scheduler *scheduler)
{
    /* Pairs with the release in stages.c's set_stage. */
    unsigned mode = atomic_load_explicit(&scheduler->mode, memory_order_acquire);
    annotate_acquire(&scheduler->mode);
    return mode;
}

static void end_busy_period(struct worker *worker)
{
    flush_deferred(worker);
    worker_end_busy_period(worker);
}

static bool is_resumed(void *scheduler)
{
    return mode_lifecycle(mode_before_task(scheduler)) != POOL_PAUSED;
}

/* A task that was taken just as the pool paused waits here, and keeps its place in line. */
static void await_resume(struct worker *worker)
{
    struct scheduler *scheduler = worker->scheduler;
    /* The entry may be stale, and the pool quiescent. */
    end_busy_period(worker);
    fence_full();
    quiescence_check(scheduler);
    stopwatch_stop(&worker->status.busy, clock_now());
    wait_sleeping(&(struct wait){.scheduler = scheduler,
                                 .key = &scheduler->mode,
                                 .is_over = is_resumed,
                                 .context = scheduler,
                                 .deadline = FILCH_FOREVER});
    worker_begin_busy_period(worker, clock_now());
}

FORCE_INLINE void run_plain(struct worker *worker, struct entry entry, unsigned mode)
{
    bool is_discarded = unlikely(mode_lifecycle(mode) >= POOL_DISCARDING);
    flush_deferred(worker);
    counter_add(&worker->status.started, 1);
    annotate_acquire((void *)(uintptr_t)entry.code);
    if (unlikely(mode & MODE_TRACED))
        log_start(worker, is_discarded ? EVENT_CANCELLED : EVENT_TASK, event_key(entry),
                  (uintptr_t)entry.code, nullptr);
    if (!is_discarded)
        ((filch_fn)(uintptr_t)entry.code)(entry.arg);
    else
        counter_add(&worker->status.cancelled, 1);
    record_end(worker);
    counter_add(&worker->status.finished, 1);
}

FORCE_INLINE void run_entry_in_mode(struct worker *worker, struct entry entry, unsigned mode)
{
    atomic_store_explicit(&worker->status.running.code, entry.code, memory_order_relaxed);
    if (entry_has_record(entry)) {
        atomic_store_explicit(&worker->status.running.arg, entry.arg, memory_order_relaxed);
        /* In a flood, the records that come next lie behind this one. */
        for (size_t line = 0; line < 3 && worker->local.picker.flood.is_steady; line++)
            prefetch_to_write(entry_task(entry), RECORD_WRITE_AHEAD + line * CACHE_LINE);
        task_run_entry(worker, entry);
    } else {
        run_plain(worker, entry, mode);
    }
    atomic_store_explicit(&worker->status.running.code, 0, memory_order_relaxed);
}

__attribute__((noinline)) static void run_entry_slowly(struct worker *worker, struct entry entry)
{
    unsigned mode = mode_before_task(worker->scheduler);
    if (mode_lifecycle(mode) == POOL_PAUSED) {
        await_resume(worker);
        mode = scheduler_mode(worker->scheduler);
    }
    run_entry_in_mode(worker, entry, mode);
}

FORCE_INLINE void run_entry(struct worker *worker, struct entry entry)
{
    if (unlikely(mode_before_task(worker->scheduler) & (MODE_LIFECYCLE | MODE_TRACED)))
        run_entry_slowly(worker, entry);
    else
        run_entry_in_mode(worker, entry, POOL_OPEN);
}

/* Undoes what a task may have left behind, so that the next one starts like the first. */
FORCE_INLINE void tidy_up(struct worker *worker)
{
    /* A task forked, and this is the child: the thread has nothing to return to. */
    if (scheduler_is(worker->scheduler, POOL_ORPHANED))
        pthread_exit(nullptr);
    float_state_load(&worker->scheduler->float_state);
    if (unlikely(worker->forks.take_backs))
        fork_stack_rest(&worker->forks);
}

__attribute__((noinline)) static void run(struct worker *worker, enum found found,
                                          struct work *work)
{
    if (found == FOUND_FORK) {
        flush_deferred(worker);
        forks_run_stolen(worker, work->victim, work->fork);
    } else if (found == FOUND_LOOP) {
        flush_deferred(worker);
        loop_help(worker, work->board);
    } else if (found == FOUND_ENTRY || mailbox_deliver(worker, nullptr, &work->entry)) {
        run_entry(worker, work->entry);
    }
    tidy_up(worker);
}

static inline void keep_permit(struct worker *worker)
{
    if (unlikely(worker_permit(worker) != PERMIT_HELD))
        worker_hold_permit(worker);
}

static inline bool may_take_more(struct worker *worker)
{
    keep_permit(worker);
    /* Later tasks, which others have taken, may be waiting for the relayed ones. */
    return !idle_has_surplus(idle_read(&worker->scheduler->idle)) ||
           worker->local.picker.is_relaying;
}

static void run_until_empty(struct worker *worker)
{
    struct work work;
    for (enum found found;
         may_take_more(worker) &&
         ((found = pick(worker, &work)) || (found = search_before_flush(worker, &work)));) {
        if (likely(found == FOUND_ENTRY)) {
            run_entry(worker, work.entry);
            tidy_up(worker);
        } else {
            run(worker, found, &work);
        }
    }
}

static void become_searcher(struct worker *worker)
{
    keep_permit(worker);
    end_busy_period(worker);
    search_begin(worker);
    quiescence_check_or_leave(worker);
}

/* True if the searcher has found work, become busy and run the first piece. */
static bool search_and_run(struct worker *worker)
{
    struct work work;
    enum found found;
    while ((found = search(worker, &work)) == FOUND_MAIL) {
        if (!mailbox_deliver(worker, nullptr, &work.entry))
            continue;
        found = search_stop(worker) ? FOUND_ENTRY : FOUND_NOTHING;
        if (!found)
            mailbox_return(worker->scheduler, work.entry);
        break;
    }
    if (found)
        run(worker, found, &work);
    return found;
}

/* The permit lapses when that kind of work runs out, or when the worker blocks. */
static void use_extra_permit(struct pool_worker *self)
{
    struct worker *worker = &self->worker;
    enum urgency urgency = self->urgency;
    struct work work;
    worker_begin_busy_period(worker, clock_now());
    pick_adopt_signals(worker, worker->producer);
    for (enum found found;
         (worker_permit(worker) == PERMIT_EXTRA || worker->local.picker.is_relaying) &&
         is_resumed(worker->scheduler) && (found = pick_urgent(worker, urgency, &work));)
        run(worker, found, &work);
    become_searcher(worker);
}

static bool manager_wants_notice(filch_pool *pool, int64_t now)
{
    _Atomic(bool) *wants_notice = &pool->threads.wants_park_notice;
    return (atomic_load_explicit(wants_notice, memory_order_relaxed) &&
            atomic_exchange_explicit(wants_notice, false, memory_order_relaxed)) ||
           now >= atomic_load_explicit(&pool->sizing.cpus_known_until, memory_order_relaxed);
}

/* A thread at rest takes no signal, so that a host which blocks one later still gets it. */
static void block_signals(struct worker *worker)
{
    if (!worker->scheduler->options.inherits_signal_mask &&
        worker->local.blocked_signals != signals_all())
        signals_block(worker->local.blocked_signals = signals_all());
}

/* Gives up the searcher's permit. Returns the end of its nap, if it takes one. */
static int64_t park(struct worker *worker, bool stays)
{
    struct scheduler *scheduler = worker->scheduler;
    int64_t now = clock_now();
    int64_t nap = stays ? search_nap_length(worker) : 0;
    bool is_napping = nap != 0, must_look;

    search_be_counted(worker);
    record_worker_event(worker, EVENT_PARK, 0);
    block_signals(worker);
    fork_memory_trim(&worker->forks);
    pick_let_go(worker);
    if (!nap)
        unlist_idle_producers(scheduler);
    counts_close(scheduler, worker->producer);
    worker_disown_permit(worker);
    worker_set_activity(worker, stays ? WORKER_PARKED : WORKER_ABSENT);
    atomic_store_explicit(&worker->parked_at, now, memory_order_relaxed);
    if (stays)
        idle_list(&scheduler->idle, worker_index(worker));
    idle_park(&scheduler->idle, &is_napping, &must_look);
    worker->local.searcher.is_counted = false;

    fill_vacancies(scheduler);
    if (must_look)
        look_again(scheduler);
    if (manager_wants_notice(pool_of(scheduler), now))
        scheduler_wake_manager(scheduler);
    return is_napping ? now + nap : FILCH_FOREVER;
}

/* False if the worker is to end. Otherwise whoever woke it has given it a permit. */
static bool sleep_until_needed(struct pool_worker *self, int64_t nap_end)
{
    struct scheduler *scheduler = self->worker.scheduler;
    bool is_woken = false;
    if (nap_end != FILCH_FOREVER) {
        is_woken = parker_wait(&self->worker.parker, nap_end);
        if (idle_end_nap(&scheduler->idle))
            notify_joiners_and_workers(scheduler);
    }
    if (!is_woken && !scheduler_is(scheduler, POOL_STOPPED))
        parker_wait(&self->worker.parker, FILCH_FOREVER);
    return !is_dismissed(self) && !scheduler_is(scheduler, POOL_STOPPED);
}

static void follow_managers_mask(struct pool_worker *self)
{
    const filch_pool *pool = pool_of(self->worker.scheduler);
    unsigned changes = atomic_load_explicit(&pool->sizing.mask_changes, memory_order_relaxed);
    if (changes == self->mask_changes)
        return;
    self->mask_changes = changes;
    thread_follow(atomic_load_explicit(&pool->sizing.manager_identity, memory_order_relaxed));
    if (pool->settings.config.pin_workers && !this_thread.is_manager)
        thread_pin(self->worker.number);
}

static void wake_up(struct pool_worker *self)
{
    struct worker *worker = &self->worker;
    follow_managers_mask(self);
    if (!this_thread.is_manager)
        reclaim_enlist_thread();
    counts_open(worker->scheduler, worker->producer);
    search_note_wake(worker);
    counter_add(&worker->status.wakeups, 1);
    record_worker_event(worker, EVENT_WAKE, 0);
    if (worker_permit(worker) == PERMIT_EXTRA) {
        use_extra_permit(self);
        return;
    }
    worker->local.searcher.is_counted = true;
    atomic_store_explicit(&worker->status.permit, PERMIT_HELD, memory_order_relaxed);
    worker_set_activity(worker, WORKER_SEARCHING);
}

/* It takes a vacancy like any other parked worker. */
void list_new_worker(struct worker *worker)
{
    idle_list(&worker->scheduler->idle, worker_index(worker));
    /* Orders the listing before the vacancies; pairs with the fence in idle_post_vacancy. */
    fence_after_rmw();
    fill_vacancies(worker->scheduler);
}

/* After the start hook. */
static void arrive(struct pool_worker *self)
{
    struct scheduler *scheduler = self->worker.scheduler;
    struct threads *threads = &pool_of(scheduler)->threads;
    if (!self->is_newcomer)
        return;
    self->is_newcomer = false;
    list_new_worker(&self->worker);
    atomic_fetch_sub_explicit(&threads->newcomers, 1, memory_order_relaxed);
    atomic_store_explicit(&threads->wants_park_notice, false, memory_order_relaxed);
    scheduler_wake_manager(scheduler);
}

static void serve_for_good(void *arg)
{
    struct pool_worker *self = arg;
    struct worker *worker = &self->worker;
    arrive(self);
    for (int64_t nap_end = FILCH_FOREVER; sleep_until_needed(self, nap_end);
         nap_end = park(worker, true)) {
        wake_up(self);
        while (search_and_run(worker)) {
            run_until_empty(worker);
            become_searcher(worker);
        }
    }
}

static void serve_one_task(void *arg)
{
    struct pool_worker *self = arg;
    wake_up(self);
    if (search_and_run(&self->worker))
        become_searcher(&self->worker);
    park(&self->worker, false);
}

static void serve_with_hooks(struct pool_worker *self, void (*serve)(void *))
{
    struct worker *worker = &self->worker;
    struct scheduler *scheduler = worker->scheduler;
    const filch_pool *pool = pool_of(scheduler);
    const filch_config *config = &pool->settings.config;
    struct thread *thread = thread_self();
    worker->local.blocked_signals = signals_all();
    if (config->inherit_signal_mask)
        signals_block(pool->creators_signals);
    float_state_load(&scheduler->float_state);
    if (config->on_worker_start)
        config->on_worker_start(config->hook_context, worker->number);
    float_state_load(&scheduler->float_state);

    struct context context;
    struct frame frame;
    atomic_store_explicit(&worker->producer->identity, thread_identity(), memory_order_relaxed);
    context_enter(thread, &context, worker);
    frame_make_home(&frame, scheduler, nullptr, nullptr, nullptr);
    frame_push(thread, worker, &frame, FRAME_BASE, scheduler->options.float_mode);
    stopwatch_start(&worker->status.alive, clock_now());
    record_worker_event(worker, EVENT_ARRIVE, 0);

    thread_on_unwind(serve, self, thread_ended_in_task);

    int64_t now = clock_now();
    stopwatch_stop(&worker->status.busy, now);
    stopwatch_stop(&worker->status.alive, now);
    record_worker_event(worker, EVENT_LEAVE, 0);
    worker_set_activity(worker, WORKER_ABSENT);
    frame_pop(thread, worker, &frame);
    context_leave(thread, &context);
    if (config->on_worker_exit)
        config->on_worker_exit(config->hook_context, worker->number);
}

void worker_serve(struct pool_worker *self)
{
    serve_with_hooks(self, serve_for_good);
}

void worker_serve_once(struct pool_worker *self)
{
    serve_with_hooks(self, serve_one_task);
    signals_block(signals_all());
}
