/* Waiting for a stolen fork.
 *
 * The joiner leapfrogs while it can. It parks only when every stack on the trail is quiet, so the
 * next fork there is announced, and an announcement looks for a parked joiner that could take it:
 *
 *     joiner                         owner of a stack on the trail
 *     set `awaited`                  expose a fork
 *     full fence                     full fence
 *     look at the trail              look for joiners
 */
#include "base/error.h"
#include "queue/leapfrog.h"
#include "scheduler/forks.h"
#include "scheduler/wait.h"
#include "sleep/lot.h"

/* How often to look at a stack that will not answer and, for lack of a barrier,
 * cannot be forced. */
enum { UNFORCEABLE_POLL = 1 * MILLISECOND };

/* An announcement wakes one joiner, so whoever ends up with its slot must look for the next. */
static void pass_slot_on(struct scheduler *scheduler)
{
    bool look_again;
    idle_give_slot(&scheduler->idle, &look_again);
    scheduler_look_again(scheduler);
}

/* The joiner is given a slot with its wake-up, so that no stand-in is woken in its place.
 * False if there is no slot to give. */
static bool wake_joiner(struct scheduler *scheduler)
{
    if (!atomic_load_explicit(&scheduler->parked_joiners, memory_order_relaxed))
        return true;
    uint64_t word = idle_read(&scheduler->idle);
    if (idle_searching(word) || idle_running(word) >= idle_limit(word))
        return false;

    for (unsigned i = 0; i < roster_count(&scheduler->workers); i++) {
        struct worker *joiner = worker_at(scheduler, i);
        /* Pairs with the release in park. */
        filch_impl_slot *awaited = atomic_load_explicit(&joiner->awaited, memory_order_acquire);
        if (!awaited || !leapfrog_prospect(&scheduler->workers, awaited))
            continue;
        if (!idle_try_take_slot(&scheduler->idle))
            return false;
        filch_impl_slot *expected = awaited;
        /* The slot is counted before the joiner gives it back; pairs with the acquire in park. */
        if (atomic_compare_exchange_strong_explicit(&joiner->awaited, &expected, NULL,
                                                    memory_order_release, memory_order_relaxed)) {
            fence_after_rmw();
            lot_signal(awaited);
        } else {
            pass_slot_on(scheduler);
        }
        break;
    }
    return true;
}

void forks_announce(struct scheduler *scheduler)
{
    bool had_slot = wake_joiner(scheduler);
    scheduler_announce(scheduler);
    /* Whoever freed a slot between those two saw no BACKLOG, and did not look for a joiner. */
    if (!had_slot)
        wake_joiner(scheduler);
}

static bool is_done(const filch_impl_slot *slot)
{
    return fork_slot_theft(slot) == FORK_DONE;
}

static void park(struct worker *worker, filch_impl_slot *slot, int64_t deadline)
{
    struct scheduler *scheduler = worker->scheduler;
    const struct thread *thread = thread_self();
    /* Publishes the worker's stack; pairs with the acquire in wake_joiner. */
    atomic_store_explicit(&worker->awaited, slot, memory_order_release);
    atomic_fetch_add_explicit(&scheduler->parked_joiners, 1, memory_order_relaxed);
    uint32_t ticket = lot_prepare(slot);

    if (!is_done(slot) && atomic_load_explicit(&worker->awaited, memory_order_relaxed) &&
        (deadline != FILCH_FOREVER || !leapfrog_prospect(&scheduler->workers, slot))) {
        wait_yield_slots(thread, (struct cause){CAUSE_FORK, slot});
        wait_sleep(slot, ticket, deadline);
        wait_resume_slots(thread);
    }
    atomic_fetch_sub_explicit(&scheduler->parked_joiners, 1, memory_order_relaxed);
    /* Pairs with the release in wake_joiner. */
    if (!atomic_exchange_explicit(&worker->awaited, NULL, memory_order_acquire))
        pass_slot_on(scheduler);
}

static bool leapfrog(struct worker *worker, const filch_impl_slot *awaited,
                     struct fork_stack *victim)
{
    if (!fork_state_has_public(fork_stack_state(victim))) {
        fork_stack_request(victim);
        return false;
    }
    filch_impl_slot *stolen =
        leapfrog_steal(&worker->scheduler->workers, awaited, victim, worker->forks.id);
    if (!stolen) {
        counter_add(&worker->failed_steals, 1);
        return false;
    }
    fork_slot_begin(stolen, &worker->forks);
    forks_run_stolen(worker, (struct worker *)victim, stolen);
    return true;
}

/* The trail has had nothing to steal for a while. */
static void force_or_park(struct worker *worker, filch_impl_slot *slot, struct fork_stack *prospect)
{
    if (!prospect) {
        park(worker, slot, FILCH_FOREVER);
    } else if (forks_force(worker, prospect)) {
        forks_announce(worker->scheduler);
    } else if (fork_stack_state(prospect).mark == worker->forks.id) {
        park(worker, slot, clock_now() + UNFORCEABLE_POLL);
    }
}

void forks_await_stolen(struct worker *worker)
{
    struct scheduler *scheduler = worker->scheduler;
    struct spin *spin = &this_thread.spin;
    filch_impl_slot *slot = fork_stack_hold(&worker->forks);
    for (int64_t idle_since = 0; !is_done(slot); cpu_relax()) {
        if (scheduler_is_orphaned(scheduler))
            fatal("a forked child joined a fork that was stolen in its parent");
        struct fork_stack *prospect = leapfrog_prospect(&scheduler->workers, slot);
        if (prospect && leapfrog(worker, slot, prospect)) {
            idle_since = 0;
            continue;
        }
        int64_t now = clock_now();
        if (!idle_since)
            idle_since = now;
        if (now - idle_since >= spin_budget(spin, scheduler->options.spin_ns)) {
            force_or_park(worker, slot, prospect);
            if (!prospect)
                spin_note_sleep(spin, clock_now() - now);
            idle_since = 0;
        }
    }
    spin->paid = true;
    annotate_acquire(slot);
    fork_stack_let_go(&worker->forks);
}
