#include "scheduler/notify.h"

#include "queue/leapfrog.h"
#include "scheduler/thread.h"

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
    atomic_store_explicit(&worker->called_at, clock_now(), memory_order_relaxed);
    parker_release(&worker->parker);
    return true;
}

static void find_thread_for_searcher(struct scheduler *scheduler)
{
    if (wake_parked_worker(scheduler))
        return;
    idle_post_vacancy(&scheduler->idle);
    scheduler_wake_manager(scheduler);
}

void fill_vacancies(struct scheduler *scheduler)
{
    struct idle *idle = &scheduler->idle;
    while (idle_has_vacancy(idle) && idle_has_parked(idle) && idle_take_vacancy(idle))
        find_thread_for_searcher(scheduler);
}

static void carry_out(struct scheduler *scheduler, unsigned duties)
{
    if (duties & IDLE_WAKE_WORKER)
        find_thread_for_searcher(scheduler);
    /* A manager that owes the watch a look will then see MONITORED too (scheduler/board.h). */
    if ((duties & IDLE_WAKE_MANAGER) &&
        atomic_load_explicit(&scheduler->watch, memory_order_relaxed) != WATCH_WANTED)
        scheduler_wake_manager(scheduler);
    if (duties & IDLE_SATURATED) {
        atomic_fetch_add_explicit(&scheduler->saturations, 1, memory_order_relaxed);
        review_left_work(scheduler);
    }
}

void notify_workers(struct scheduler *scheduler)
{
    if (idle_needs_notifying(idle_read(&scheduler->idle)))
        carry_out(scheduler, idle_notify(&scheduler->idle));
}

void recruit_workers(struct scheduler *scheduler)
{
    for (int i = 0; i < RECRUITS_PER_FINDER; i++) {
        uint64_t word = idle_read(&scheduler->idle);
        if (!wants_recruit(idle_searching(word), idle_busy(word)) ||
            !idle_recruit(&scheduler->idle))
            return;
        find_thread_for_searcher(scheduler);
    }
}

void producer_note_signals(struct scheduler *scheduler, struct producer *producer)
{
    if (this_thread.own_pool == scheduler || scheduler->options.inherits_signal_mask)
        return;
    signal_mask mask = signals_blocked();
    struct producer *holders[] = {producer, scheduler->common};
    for (size_t i = 0; i < 2; i++)
        if (mask != atomic_load_explicit(&holders[i]->signals, memory_order_relaxed))
            atomic_store_explicit(&holders[i]->signals, mask, memory_order_relaxed);
}

/* True if it was listed already. */
static bool list_producer(struct scheduler *scheduler, struct producer *holder)
{
    if (bitset_has(&scheduler->listed, holder->index))
        return true;
    producer_note_signals(scheduler, holder);
    bitset_add(&scheduler->listed, holder->index);
    return false;
}

static void notify_for(struct scheduler *scheduler, struct producer *holder, bool was_listed)
{
    uint64_t word = idle_read(&scheduler->idle);
    if (!idle_needs_notifying(word))
        return;
    /* A worker that naps is at rest too, and comes without being woken. */
    bool is_napping = word & IDLE_NAPPING;
    if (was_listed && is_napping)
        producer_note_signals(scheduler, holder);
    unsigned duties = idle_notify(&scheduler->idle);
    if (was_listed && !is_napping && (duties & IDLE_WAKE_WORKER))
        producer_note_signals(scheduler, holder);
    carry_out(scheduler, duties);
}

void notify_slowly(struct scheduler *scheduler, struct producer *holder)
{
    notify_for(scheduler, holder, list_producer(scheduler, holder));
}

void notify_urgent(struct scheduler *scheduler)
{
    /* If the manager is not monitoring, it will look when it is woken to begin. */
    if ((idle_read(&scheduler->idle) & IDLE_MONITORED) &&
        !atomic_load_explicit(&scheduler->urgency_is_known, memory_order_relaxed) &&
        !atomic_exchange_explicit(&scheduler->urgency_is_known, true, memory_order_relaxed))
        scheduler_wake_manager(scheduler);
}

bool wake_waiters_of_entry(struct entry entry, void *unused)
{
    (void)unused;
    if (entry_has_record(entry))
        wake_all(entry.arg);
    return false;
}

void notify_moved(struct scheduler *scheduler, struct producer *holder, const struct entry *entries,
                  unsigned count)
{
    /* Orders the entries before the idle word and the waiters; pairs with their fences. */
    fence_full();
    notify_queued(scheduler, holder);
    for (unsigned i = 0; i < count; i++)
        wake_waiters_of_entry(entries[i], nullptr);
}

/* Wakes a parked joiner that could take a fork (scheduler/join.c). It is given a permit with its
 * wake-up, so that no stand-in is woken in its place. False if there is no permit to give. */
static bool wake_joiner(struct scheduler *scheduler)
{
    if (!atomic_load_explicit(&scheduler->parked_joiners, memory_order_relaxed))
        return true;
    uint64_t word = idle_read(&scheduler->idle);
    if (idle_searching(word) || idle_running(word) >= idle_limit(word))
        return false;

    FOR_EACH_PRODUCER (producer, scheduler, open) {
        struct worker *joiner = producer_worker(producer);
        /* Pairs with the release in join.c's park. */
        filch_impl_slot *awaited =
            joiner ? atomic_load_explicit(&joiner->awaited, memory_order_acquire) : nullptr;
        if (!awaited || !(leapfrog_prospect(&scheduler->workers, awaited) ||
                          board_within(&scheduler->workers, awaited, &(edition){0})))
            continue;
        if (!idle_try_take_permit(&scheduler->idle))
            return false;
        filch_impl_slot *expected = awaited;
        /* The permit is counted before the joiner gives it back; pairs with the acquire in park. */
        if (atomic_compare_exchange_strong_explicit(&joiner->awaited, &expected, nullptr,
                                                    memory_order_release, memory_order_relaxed)) {
            fence_after_rmw();
            wake_all(awaited);
        } else {
            pass_permit_on(scheduler);
        }
        break;
    }
    return true;
}

void notify_joiners_and_workers(struct scheduler *scheduler)
{
    bool had_permit = wake_joiner(scheduler);
    notify_workers(scheduler);
    /* Whoever freed a permit between those two saw no BACKLOG, and did not look for a joiner. */
    if (!had_permit)
        wake_joiner(scheduler);
}

void notify_forks(struct worker *owner)
{
    struct scheduler *scheduler = owner->scheduler;
    /* First, since the joiner that is woken looks at the listed stacks on behalf of the next. */
    bool was_listed = list_producer(scheduler, owner->producer);
    bool had_permit = wake_joiner(scheduler);
    notify_for(scheduler, owner->producer, was_listed);
    /* As in notify_joiners_and_workers. */
    if (!had_permit)
        wake_joiner(scheduler);
}

bool producer_has_entries(const struct producer *producer)
{
    for (size_t priority = 0; priority < PRIORITIES; priority++)
        if (lane_has_work(&producer->lanes[priority]))
            return true;
    return false;
}

enum survey { NO_WORK, ONLY_TASKS, SOME_FORKS };

static enum survey survey(struct scheduler *scheduler)
{
    bool has_tasks = atomic_load_explicit(&scheduler->mailbox, memory_order_relaxed) != nullptr;
    bool has_forks = false;
    unsigned section = read_section_begin();
    FOR_EACH_PRODUCER (producer, scheduler, listed) {
        const struct worker *worker = producer_worker(producer);
        if ((has_forks = worker && (!fork_state_is_quiet(fork_stack_state(&worker->forks)) ||
                                    board_on_offer(&worker->boards))))
            break;
        has_tasks = has_tasks || (worker && deque_size(&worker->deque) > 0) ||
                    producer_has_entries(producer);
        /* Forks differ from tasks only to a parked joiner. */
        if (has_tasks && !atomic_load_explicit(&scheduler->parked_joiners, memory_order_relaxed))
            break;
    }
    read_section_end(section);
    return has_forks ? SOME_FORKS : has_tasks ? ONLY_TASKS : NO_WORK;
}

bool scheduler_has_work(struct scheduler *scheduler)
{
    return survey(scheduler) != NO_WORK;
}

void look_again(struct scheduler *scheduler)
{
    enum survey found = survey(scheduler);
    if (found == SOME_FORKS)
        notify_joiners_and_workers(scheduler);
    else if (found == ONLY_TASKS)
        notify_workers(scheduler);
}

static bool has_work(const struct producer *producer)
{
    const struct worker *worker = producer_worker(producer);
    return (worker && worker_has_work(worker)) || producer_has_entries(producer);
}

/* Makes up for the moment in which searchers and waiters could not see the producer. */
static void notify_on_behalf(struct scheduler *scheduler, const struct producer *producer)
{
    notify_joiners_and_workers(scheduler);
    const struct worker *worker = producer_worker(producer);
    if (worker)
        deque_find(&worker->deque, &WHOLE_QUEUE, wake_waiters_of_entry, nullptr);
    for (size_t priority = 0; priority < PRIORITIES; priority++)
        lane_find(&producer->lanes[priority], &WHOLE_QUEUE, wake_waiters_of_entry, nullptr);
    notice_post(scheduler, NOTICE_HIGH | NOTICE_BEGUN);
}

static void unlist(struct scheduler *scheduler, const struct producer *producer)
{
    if (!bitset_remove(&scheduler->listed, producer->index))
        return;
    if (has_work(producer)) {
        bitset_add(&scheduler->listed, producer->index);
        notify_on_behalf(scheduler, producer);
    } else if (bitset_tidy(&scheduler->listed, producer->index)) {
        FOR_EACH_PRODUCER (neighbour, scheduler, listed)
            if (neighbour->index / 64 == producer->index / 64)
                notify_on_behalf(scheduler, neighbour);
    }
}

static bool is_another_awake_worker(const struct scheduler *scheduler,
                                    const struct producer *producer)
{
    const struct worker *worker = producer_worker(producer);
    return worker && !worker->is_caller && bitset_has(&scheduler->open, producer->index) &&
           worker != worker_here(scheduler);
}

void unlist_idle_producers(struct scheduler *scheduler)
{
    unsigned section = read_section_begin();
    FOR_EACH_PRODUCER (producer, scheduler, listed)
        if (!is_another_awake_worker(scheduler, producer) && !has_work(producer))
            unlist(scheduler, producer);
    read_section_end(section);
}

void give_permit(struct scheduler *scheduler)
{
    bool must_look;
    idle_give_permit(&scheduler->idle, &must_look);
    review_left_work(scheduler);
    if (must_look)
        look_again(scheduler);
}

void pass_permit_on(struct scheduler *scheduler)
{
    bool must_look;
    idle_give_permit(&scheduler->idle, &must_look);
    look_again(scheduler);
}

void notice_post(struct scheduler *scheduler, unsigned notice)
{
    /* Orders the work before the notices; pairs with the fence in notice_clear. */
    fence_full();
    if (~atomic_load_explicit(&scheduler->notices, memory_order_relaxed) & notice)
        atomic_fetch_or_explicit(&scheduler->notices, notice, memory_order_relaxed);
}

void notice_clear(struct scheduler *scheduler, unsigned notice)
{
    atomic_fetch_and_explicit(&scheduler->notices, ~notice, memory_order_relaxed);
    /* Orders the notices before the next look; pairs with the fence in notice_post. */
    fence_after_rmw();
}

static bool has_thread_to_spare(const struct scheduler *scheduler)
{
    uint64_t word = idle_read(&scheduler->idle);
    return (idle_spare(word) > 0 || idle_searching(word)) &&
           !atomic_load_explicit(&scheduler->short_of_threads, memory_order_relaxed);
}

bool may_leave_work(struct scheduler *scheduler)
{
    if (!has_thread_to_spare(scheduler))
        return false;
    /* Orders the caller's place among the helpers before the flag; pairs with the fence below. */
    fence_full();
    if (!atomic_load_explicit(&scheduler->work_was_left, memory_order_relaxed))
        atomic_store_explicit(&scheduler->work_was_left, true, memory_order_relaxed);
    /* Orders the flag before the word; pairs with the fence before review_left_work. */
    fence_full();
    return has_thread_to_spare(scheduler);
}

void review_left_work(struct scheduler *scheduler)
{
    if (!atomic_load_explicit(&scheduler->work_was_left, memory_order_relaxed) ||
        has_thread_to_spare(scheduler))
        return;
    atomic_store_explicit(&scheduler->work_was_left, false, memory_order_relaxed);
    /* Orders the flag before the helpers; pairs with the first fence in may_leave_work. */
    fence_full();
    wake_all(helpers_key(scheduler));
}
