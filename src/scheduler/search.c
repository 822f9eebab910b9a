#include "scheduler/search.h"

#include "scheduler/forks.h"
#include "scheduler/permit.h"
#include "scheduler/victim.h"
#include "scheduler/wait.h"

enum lead { LEAD_NONE, LEAD_MAIL, LEAD_QUEUED, LEAD_DEQUE, LEAD_FORK, LEAD_LOOP };

static const struct producer *producer_with_entries(struct scheduler *scheduler)
{
    const struct producer *found = nullptr;
    unsigned idle = 0;
    unsigned section = read_section_begin();
    FOR_EACH_PRODUCER (producer, scheduler, listed) {
        if (producer_has_entries(producer)) {
            found = producer;
            break;
        }
        const struct worker *worker = producer_worker(producer);
        idle += !worker || worker->is_caller;
    }
    read_section_end(section);
    if (unlikely(idle > MOST_IDLE_PRODUCERS))
        unlist_idle_producers(scheduler);
    return found;
}

static enum lead look(struct worker *worker, enum reach reach)
{
    struct scheduler *scheduler = worker->scheduler;
    const struct producer *source =
        deque_size(&worker->deque) > 0 ? worker->producer : producer_with_entries(scheduler);
    if (source) {
        pick_adopt_signals(worker, source);
        return LEAD_QUEUED;
    }
    if (atomic_load_explicit(&scheduler->mailbox, memory_order_relaxed))
        return LEAD_MAIL;
    struct worker *victim = victim_choose(worker, reach);
    if (!victim)
        return LEAD_NONE;
    worker->local.searcher.victim = victim;
    if ((worker->local.searcher.board = board_on_offer(&victim->boards)))
        return LEAD_LOOP;
    return fork_state_has_public(fork_stack_state(&victim->forks)) ? LEAD_FORK : LEAD_DEQUE;
}

static bool fork_lasts(struct searcher *searcher)
{
    searcher->victim_settles = fork_stack_settles(&searcher->victim->forks);
    if (!steal_patience(&searcher->steals))
        return true;
    pause_until(clock_now() + steal_patience(&searcher->steals));
    return fork_stack_settles(&searcher->victim->forks) == searcher->victim_settles;
}

/* Tiny tasks in a lane are left only if another thread is running to take them. */
static bool should_nap(const struct worker *worker)
{
    const struct searcher *searcher = &worker->local.searcher;
    return steal_calls_for_nap(&searcher->steals) &&
           (searcher->stole || idle_running(idle_read(&worker->scheduler->idle)) > 1);
}

/* Forks that were exposed together cost their owner nothing to lose, however small. */
static bool has_more_of_the_same(const struct searcher *searcher)
{
    return searcher->stole && fork_state_has_public(fork_stack_state(&searcher->victim->forks)) &&
           fork_stack_settles(&searcher->victim->forks) == searcher->victim_settles;
}

/* Judges the busy period that has just ended, and returns how long to hold back before looking. */
static int64_t judge_busy_period(struct worker *worker, int64_t now)
{
    struct searcher *searcher = &worker->local.searcher;
    int64_t length = now - atomic_load_explicit(&worker->status.busy_since, memory_order_relaxed);
    searcher->owes_verdict = false;
    if (period_was_profitable(length, searcher->steal_time) || has_more_of_the_same(searcher))
        steal_note_profit(&searcher->steals);
    else
        steal_note_loss(&searcher->steals);
    return searcher->stole ? steal_patience(&searcher->steals) : 0;
}

static void become_busy(struct worker *worker, int64_t now)
{
    struct searcher *searcher = &worker->local.searcher;
    int64_t began = searcher->stole ? clock_now() : now;
    searcher->steal_time = began - now;
    idle_note_work(&searcher->spin, now);
    searcher->has_just_woken = false;
    searcher->owes_verdict = true;
    worker_begin_busy_period(worker, began);
}

static enum found take(struct worker *worker, enum lead lead, struct work *work)
{
    struct worker *victim = work->victim = worker->local.searcher.victim;
    if (lead == LEAD_QUEUED)
        return pick(worker, work);
    work->board = worker->local.searcher.board;
    if (lead == LEAD_LOOP)
        return FOUND_LOOP;
    enum found begun = notice_is_up(worker->scheduler, NOTICE_BEGUN) && lead == LEAD_DEQUE
                           ? pick(worker, work)
                           : FOUND_NOTHING;
    if (begun)
        return begun;
    if (lead == LEAD_DEQUE)
        return pick_steal(worker, victim, &work->entry) ? FOUND_ENTRY : FOUND_NOTHING;
    if (!(work->fork = forks_steal(worker, victim)))
        return FOUND_NOTHING;
    pick_adopt_signals(worker, victim->producer);
    return FOUND_FORK;
}

static bool has_left_plenty(struct worker *worker, enum lead lead)
{
    const struct worker *victim = worker->local.searcher.victim;
    if (lead == LEAD_DEQUE)
        return tasks_call_for_recruits(deque_size(&worker->deque) + deque_size(&victim->deque));
    return lead == LEAD_QUEUED ? producer_with_entries(worker->scheduler) != nullptr
                               : worker_has_work(victim);
}

/* In a crowd it was most likely another thief that came first, which says nothing against the work.
 */
static void note_miss(struct worker *worker, enum lead lead, bool must_look)
{
    bool is_crowded = is_crowd(scheduler_running(worker->scheduler));
    /* Being counted again puts off the duty to look. */
    if (must_look || !is_crowded)
        search_be_counted(worker);
    if (!is_crowded)
        steal_note_loss(&worker->local.searcher.steals);
    else if (lead == LEAD_DEQUE)
        pick_back_off(worker);
}

/* False if the worker may take no work. */
static bool attempt(struct worker *worker, enum lead lead, int64_t now, struct work *work,
                    enum found *found)
{
    struct scheduler *scheduler = worker->scheduler;
    struct searcher *searcher = &worker->local.searcher;
    searcher->stole = lead != LEAD_QUEUED;
    *found = FOUND_NOTHING;
    if (lead == LEAD_FORK && !fork_lasts(searcher)) {
        steal_note_loss(&searcher->steals);
        return true;
    }
    if (lead == LEAD_FORK)
        forks_prefetch(worker, searcher->victim);

    bool must_look;
    if (!search_end(worker, &must_look))
        return false;
    *found = take(worker, lead, work);
    if (*found == FOUND_MAIL) {
        search_be_counted(worker);
        return true;
    }
    if (*found == FOUND_NOTHING) {
        note_miss(worker, lead, must_look);
        return true;
    }
    if (searcher->has_just_woken && has_left_plenty(worker, lead))
        recruit_workers(scheduler);
    searcher->found_few &= lead == LEAD_DEQUE;
    searcher->stole_fork = *found == FOUND_FORK;
    if (must_look)
        look_again(scheduler);
    become_busy(worker, now);
    return true;
}

enum found search(struct worker *worker, struct work *work)
{
    struct scheduler *scheduler = worker->scheduler;
    struct searcher *searcher = &worker->local.searcher;
    int64_t now = clock_now();
    stopwatch_stop(&worker->status.busy, now);
    int64_t hold_back = searcher->owes_verdict ? judge_busy_period(worker, now) : 0;

    /* More spinners than CPUs would only keep the others from making work. */
    bool may_spin = idle_searching(idle_read(&scheduler->idle)) <= scheduler_cpus(scheduler);
    int64_t budget = search_budget(worker, now);
    budget = may_spin ? budget : 0;
    if (hold_back && budget && !should_nap(worker))
        now = pause_until(now + hold_back);

    struct spin spin = spin_between(scheduler, now, now + budget, now + SEARCHER_YIELDS_AFTER);
    enum reach reach = is_crowd(scheduler_running(scheduler)) && budget ? REACH_NEAR : REACH_ALL;
    for (bool may_force = may_spin;
         !should_nap(worker) && !scheduler_is(scheduler, POOL_STOPPED);) {
        enum lead lead = look(worker, reach);
        enum found found = FOUND_NOTHING;
        if (lead == LEAD_MAIL)
            return FOUND_MAIL;
        if (lead != LEAD_NONE && (!attempt(worker, lead, spin.now, work, &found) || found))
            return found;
        int running = scheduler_running(scheduler);
        if (is_crowd(running))
            pause_until(time_min(
                spin.end,
                clock_now() + pause_between_looks(spin.now - now, searcher->found_few, running)));
        bool has_time = spin_again(&spin);
        reach = is_crowd(running) && spin.now < spin.end ? REACH_FEW : REACH_ALL;
        if (has_time)
            continue;
        if (!may_force || !forks_force_all(worker))
            break;
        may_force = false;
        spin.now = clock_now();
    }
    return FOUND_NOTHING;
}

enum found search_before_flush(struct worker *worker, struct work *work)
{
    int running = worker->local.deferred.count ? scheduler_running(worker->scheduler) : 0;
    if (!flush_delay(running))
        return FOUND_NOTHING;
    int64_t began = clock_now(), now = began;
    for (enum reach reach = REACH_NEAR; now - began < flush_delay(running); reach = REACH_FEW) {
        struct worker *victim = victim_choose(worker, reach);
        if (victim && deque_size(&victim->deque) <= 0)
            break;
        if (victim && pick_steal(worker, victim, &work->entry))
            return FOUND_ENTRY;
        if (victim)
            pick_back_off(worker);
        now =
            pause_until(clock_now() + pause_between_looks(
                                          now - began, worker->local.searcher.found_few, running));
    }
    return FOUND_NOTHING;
}

bool search_stop(struct worker *worker)
{
    bool must_look;
    if (!search_end(worker, &must_look))
        return false;
    if (must_look)
        look_again(worker->scheduler);
    worker->local.searcher.stole = false;
    become_busy(worker, clock_now());
    return true;
}

int64_t search_nap_length(struct worker *worker)
{
    struct searcher *searcher = &worker->local.searcher;
    /* A tree of wake-ups always wakes some in vain, and a nap would silence the pool for that. */
    bool woke_in_vain = searcher->has_just_woken && !is_crowd(scheduler_running(worker->scheduler));
    return woke_in_vain || should_nap(worker) ? steal_note_nap(&searcher->steals) : 0;
}

void search_note_wake(struct worker *worker)
{
    struct searcher *searcher = &worker->local.searcher;
    idle_note_wake(&searcher->spin, atomic_load_explicit(&worker->called_at, memory_order_relaxed));
    searcher->has_just_woken = true;
    /* A worker that is woken has to try, whatever it has learnt. */
    if (steal_calls_for_nap(&searcher->steals))
        steal_note_nap(&searcher->steals);
    victim_note_cache(worker);
}
