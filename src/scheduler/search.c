#include "scheduler/search.h"

#include "scheduler/forks.h"
#include "scheduler/pick.h"
#include "scheduler/victim.h"
#include "scheduler/watch.h"

enum {
    CRUMB_TIME = 1 * MICROSECOND, /* a stint shorter than this was not worth the steal */
    STEALS_WORTH = 3, /* nor was one under this many steals long: cache misses can fill that */
    CRUMBS_BEFORE_NAP = 8,
    PATIENCE_PER_CRUMB = 250,
    SHORTEST_NAP = 50 * MICROSECOND,
    NAP_DOUBLINGS = 3,
    YIELD_AFTER = 1 * MICROSECOND,
    QUICK_FIND_TIME = 300,
    QUICK_FINDS_BEFORE_GATHERING = 64
};

enum lead { LEAD_NONE, LEAD_QUEUED, LEAD_DEQUE, LEAD_FORK };

static enum lead look(struct worker *worker)
{
    struct scheduler *scheduler = worker->scheduler;
    if (deque_size(&worker->deque) > 0 || scheduler_has_injected(scheduler))
        return LEAD_QUEUED;

    struct worker *victim = victim_choose(worker);
    if (!victim)
        return LEAD_NONE;
    worker->searcher.victim = worker_index(victim);
    return fork_state_has_public(fork_stack_state(&victim->forks)) ? LEAD_FORK : LEAD_DEQUE;
}

static int64_t patience(const struct searcher *searcher)
{
    return (int64_t)searcher->crumbs * PATIENCE_PER_CRUMB;
}

static bool fork_lasts(struct searcher *searcher, const struct worker *victim)
{
    searcher->victim_settles = fork_stack_settles(&victim->forks);
    if (!searcher->crumbs)
        return true;
    spin_until(clock_now() + patience(searcher));
    return fork_stack_settles(&victim->forks) == searcher->victim_settles;
}

static void note_crumb(struct searcher *searcher)
{
    searcher->crumbs += searcher->crumbs < CRUMBS_BEFORE_NAP;
}

/* Crumbs from a lane are left only if another thread is running to take them. */
static bool is_fed_up(const struct worker *worker)
{
    return worker->searcher.crumbs == CRUMBS_BEFORE_NAP &&
           (worker->searcher.stole || idle_running(idle_read(&worker->scheduler->idle)) > 1);
}

/* Forks that were exposed together cost their owner nothing to lose, however small. */
static bool has_more_of_the_same(const struct worker *worker)
{
    const struct fork_stack *forks = &worker_at(worker->scheduler, worker->searcher.victim)->forks;
    return worker->searcher.stole && fork_state_has_public(fork_stack_state(forks)) &&
           fork_stack_settles(forks) == worker->searcher.victim_settles;
}

/* Judges the stint that has just ended, and returns how long to hold back before looking. */
static int64_t judge_stint(struct worker *worker, int64_t now)
{
    struct searcher *searcher = &worker->searcher;
    int64_t length = now - searcher->stint_began_at;
    int64_t tasks = (int64_t)(counter_read(&worker->started) - searcher->started_before_stint);
    if ((length < CRUMB_TIME || length < STEALS_WORTH * searcher->taking_time) &&
        !has_more_of_the_same(worker))
        note_crumb(searcher);
    else
        searcher->crumbs = searcher->naps = 0;

    if (searcher->stole)
        return patience(searcher);
    /* A flood can also arrive task by task, slowed by this very worker; only holding back tells. */
    if (searcher->quick_finds >= QUICK_FINDS_BEFORE_GATHERING ||
        (tasks >= PICKS_PER_TURN && length < tasks * FLOOD_TASK_TIME)) {
        searcher->quick_finds = 0;
        return FLOOD_GATHER_TIME;
    }
    return 0;
}

enum attempt { ATTEMPT_RAN, ATTEMPT_TOO_LATE, ATTEMPT_NO_SLOT };

static enum attempt attempt(struct worker *worker, enum lead lead, int64_t now)
{
    struct scheduler *scheduler = worker->scheduler;
    struct searcher *searcher = &worker->searcher;
    struct worker *victim = worker_at(scheduler, searcher->victim);
    searcher->stole = lead != LEAD_QUEUED;
    if (lead == LEAD_FORK && !fork_lasts(searcher, victim))
        return ATTEMPT_TOO_LATE;
    if (lead == LEAD_FORK)
        forks_prefetch(worker, victim);

    bool look_again;
    if (!idle_end_search(&scheduler->idle, &look_again))
        return ATTEMPT_NO_SLOT;
    struct task task;
    filch_impl_slot *fork = NULL;
    bool took = lead == LEAD_QUEUED  ? pick_after_search(worker, &task)
                : lead == LEAD_DEQUE ? pick_steal(worker, victim, &task)
                                     : (fork = forks_steal(worker, victim)) != NULL;
    if (!took) {
        idle_begin_search(&scheduler->idle);
        return ATTEMPT_TOO_LATE;
    }
    if (look_again)
        scheduler_look_again(scheduler);

    worker_set_activity(worker, WORKER_BUSY);
    searcher->spin.paid |= !searcher->rested;
    searcher->rested = false;
    searcher->stint_began_at = searcher->stole ? clock_now() : now;
    searcher->taking_time = searcher->stint_began_at - now;
    searcher->started_before_stint = counter_read(&worker->started);
    watch_stint_begin(worker, searcher->stint_began_at);
    if (fork)
        forks_run_stolen(worker, victim, fork);
    else
        worker_run(worker, task);
    return ATTEMPT_RAN;
}

bool search_and_run(struct worker *worker)
{
    struct scheduler *scheduler = worker->scheduler;
    struct searcher *searcher = &worker->searcher;
    int64_t now = clock_now();
    watch_stint_end(worker, now);
    int64_t hold_back = searcher->rested ? 0 : judge_stint(worker, now);
    if (is_fed_up(worker))
        return false;

    /* More spinners than CPUs would only keep the others from making work. */
    bool may_spin = idle_searching(idle_read(&scheduler->idle)) <= (int)scheduler->options.cpus;
    int64_t budget = may_spin ? spin_budget(&searcher->spin, scheduler->options.spin_ns) : 0;
    if (hold_back && budget)
        now = spin_until(now + hold_back);

    int64_t began = now;
    for (bool forced = false; !(scheduler_mode(scheduler) & MODE_STOPPING); now = clock_now()) {
        enum lead lead = look(worker);
        if (lead != LEAD_NONE) {
            searcher->quick_finds = now - began < QUICK_FIND_TIME ? searcher->quick_finds + 1 : 0;
            enum attempt outcome = attempt(worker, lead, now);
            if (outcome != ATTEMPT_TOO_LATE)
                return outcome == ATTEMPT_RAN;
            note_crumb(searcher);
            if (is_fed_up(worker))
                return false;
        }
        if (now - began >= budget) {
            if (forced || !may_spin || !forks_force_all(worker))
                return false;
            forced = true;
        }
        if (now - began > YIELD_AFTER && scheduler_fills_cpus(scheduler))
            thread_yield();
        else
            cpu_relax();
    }
    return false;
}

int64_t search_nap_length(struct worker *worker)
{
    struct searcher *searcher = &worker->searcher;
    if (!searcher->rested && !is_fed_up(worker))
        return 0;
    searcher->crumbs /= 2;
    unsigned doublings = searcher->naps;
    searcher->naps += searcher->naps < NAP_DOUBLINGS;
    return (int64_t)SHORTEST_NAP << doublings;
}

void search_note_wake(struct worker *worker, int64_t slept)
{
    spin_note_sleep(&worker->searcher.spin, slept);
    worker->searcher.rested = true;
    victim_note_cache(worker);
}
