#include "scheduler/wait.h"

#include "scheduler/notify.h"
#include "scheduler/permit.h"
#include "scheduler/registry.h"

bool spin_again(struct spin *spin)
{
    struct scheduler *scheduler = spin->scheduler;
    int64_t before = spin->now;
    if (before >= spin->end)
        return false;
    if (before >= spin->offers_at || (before >= spin->yields_from &&
                                      scheduler_running(scheduler) >= scheduler_cpus(scheduler))) {
        thread_yield();
        spin->offers_at = before + SLEEP_COST;
    } else {
        cpu_relax();
    }
    spin->now = clock_now();
    if (unlikely(spin_has_lost_cpu(spin->now - before)))
        atomic_store_explicit(&scheduler->cpus_wanted_until,
                              spin->now + spin_restraint(spin->now - before), memory_order_relaxed);
    return true;
}

static int64_t restrain(const struct scheduler *scheduler, int64_t budget, int64_t now)
{
    return budget > SLEEP_COST && spin_is_learnt(scheduler_spin_ns(scheduler)) &&
                   now < atomic_load_explicit(&scheduler->cpus_wanted_until, memory_order_relaxed)
               ? SLEEP_COST
               : budget;
}

int64_t search_budget(struct worker *worker, int64_t now)
{
    const struct scheduler *scheduler = worker->scheduler;
    struct searcher *searcher = &worker->local.searcher;
    struct idle_history *history = &searcher->spin;
    bool has_lingered = history->lingered;
    uint64_t tasks = worker_starts(worker) -
                     atomic_load_explicit(&worker->status.starts_before_busy, memory_order_relaxed);
    /* A stolen fork will be joined. For a lone task, another searcher would have done as well. */
    bool was_awaited = history->ended - history->began > SLEEP_COST &&
                       (searcher->stole_fork ||
                        (atomic_load_explicit(&scheduler->waited_at, memory_order_relaxed) >
                             history->ended - WAIT_MARK_INTERVAL &&
                         (tasks > 1 || idle_searching(idle_read(&scheduler->idle)) <= 1)));
    int64_t setting = scheduler_spin_ns(scheduler);
    int64_t budget =
        restrain(scheduler, idle_note_search(history, setting, was_awaited, tasks, now), now);
    int64_t expected =
        atomic_load_explicit(&scheduler->loop_expected_until, memory_order_relaxed) - now;
    return expected > budget && spin_is_learnt(setting) && !has_lingered
               ? time_min(expected, LONGEST_SPIN)
               : budget;
}

static void mark_wait(struct scheduler *scheduler, int64_t now)
{
    if (now - atomic_load_explicit(&scheduler->waited_at, memory_order_relaxed) >
        WAIT_MARK_INTERVAL)
        atomic_store_explicit(&scheduler->waited_at, now, memory_order_relaxed);
}

bool wait_spinning(const struct wait *wait)
{
    struct thread *thread = thread_self();
    int64_t began = thread->wait_began = clock_now();
    int64_t budget = restrain(
        wait->scheduler, spin_budget(&thread->spin, scheduler_spin_ns(wait->scheduler)), began);
    /* An outsider is one thread more than the pool has planned for. */
    struct spin spin =
        spin_between(wait->scheduler, began, time_min(wait->deadline, began + budget),
                     thread->context ? began + SLEEP_COST : began);
    mark_wait(wait->scheduler, began);
    while (spin_again(&spin)) {
        if (wait->is_over(wait->context)) {
            spin_note_gap(&thread->spin, spin.now - began, WAIT_SAVING);
            return true;
        }
    }
    return false;
}

static void add_nodes(const struct wait *wait, struct waiter *waiter, struct wait_node nodes[2])
{
    waiter_begin(waiter);
    waiter_add(waiter, &nodes[0], wait->key);
    if (wait->other_key)
        waiter_add(waiter, &nodes[1], wait->other_key);
    for (struct context *at = this_thread.context; at && wait->is_helper; at = at->outer)
        waiter_add(waiter, &at->helper_node, helpers_key(at->scheduler));
}

/* Returns the producer through which the pool sees an outsider wait; NULL for anyone else. */
static struct producer *begin_blocking(struct thread *thread, const struct wait *wait)
{
    yield_permits(thread, wait->kind, wait->object);
    struct producer *outsider = worker_of_thread(thread, wait->scheduler)
                                    ? nullptr
                                    : producer_of_thread(thread, wait->scheduler);
    if (outsider)
        wait_status_set(&outsider->wait, wait->kind, wait->object);
    return outsider;
}

/* Each new task of a group wakes its waiter, at the submitter's expense, and in a crowd a thief has
 * the task before the waiter runs. Row: pipeline of filch-simulate. */
static bool spins_after_vain_wake(const struct wait *wait)
{
    return wait->kind == WAIT_GROUP && is_crowd(scheduler_running(wait->scheduler));
}

bool wait_sleeping(const struct wait *wait)
{
    struct thread *thread = thread_self();
    struct producer *outsider = nullptr;
    bool is_over = false, in_time = true, is_blocking = false;
    /* A signaller's futex call may come after the wait has ended. That is harmless, but valgrind
     * reports it for an address on the stack, so only a wait inside another's test uses one. */
    struct waiter nested, *waiter = thread->waiter.nodes ? &nested : &thread->waiter;
    while (!is_over && in_time) {
        struct wait_node nodes[2];
        add_nodes(wait, waiter, nodes);
        is_over = wait->is_over(wait->context);
        if (!is_over && !is_blocking && wait->kind != WAIT_NONE) {
            outsider = begin_blocking(thread, wait);
            is_blocking = true;
        }
        in_time = is_over || waiter_sleep(waiter, wait->deadline);
        waiter_end(waiter);
        is_over = is_over || wait->is_over(wait->context) ||
                  (in_time && spins_after_vain_wake(wait) && wait_spinning(wait));
    }
    waiter->nodes = nullptr;
    if (outsider)
        wait_status_set(&outsider->wait, WAIT_NONE, nullptr);
    if (is_blocking)
        resume_permits(thread);
    spin_note_gap(&thread->spin, clock_now() - thread->wait_began - WAKE_DELAY / 2, WAIT_SAVING);
    return is_over;
}
