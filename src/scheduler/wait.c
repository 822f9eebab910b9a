#include "scheduler/wait.h"

#include "scheduler/forks.h"
#include "scheduler/watch.h"
#include "sleep/lot.h"

void wait_yield_slots(const struct thread *thread, struct cause cause)
{
    for (const struct visit *visit = thread->visit; visit; visit = visit->outer) {
        struct worker *worker = visit->worker;
        watch_block(worker, cause);
        if (worker->blocking++)
            continue;
        /* That spares a thief the barrier. */
        if (!fork_stack_state(&worker->forks).armed)
            forks_settled(worker, fork_stack_expose_all(&worker->forks));
        if (atomic_exchange_explicit(&worker->slot, SLOT_YIELDED, memory_order_relaxed) ==
            SLOT_HELD)
            scheduler_give_slot(visit->scheduler);
    }
}

void wait_resume_slots(const struct thread *thread)
{
    for (const struct visit *visit = thread->visit; visit; visit = visit->outer) {
        struct worker *worker = visit->worker;
        if (!worker->blocking)
            continue;
        if (--worker->blocking == 0)
            worker_hold_slot(worker);
        watch_unblock(worker);
    }
}

static bool spin_for(const struct scheduler *scheduler, bool (*is_ready)(void *), void *context,
                     int64_t until)
{
    while (clock_now() < until) {
        if (!this_thread.visit && scheduler_fills_cpus(scheduler))
            thread_yield();
        else
            cpu_relax();
        if (is_ready(context))
            return true;
    }
    return false;
}

bool wait_sleep(const void *key, uint32_t ticket, int64_t deadline)
{
    struct chores *chores = this_thread.chores;
    int64_t until = chores ? time_min(deadline, chores->perform(chores)) : deadline;
    return lot_sleep(key, ticket, until) || until < deadline;
}

static bool sleep_for(const void *key, bool (*is_ready)(void *), void *context, int64_t deadline)
{
    for (;;) {
        uint32_t ticket = lot_prepare(key);
        if (is_ready(context))
            return true;
        if (!wait_sleep(key, ticket, deadline))
            return is_ready(context);
        /* Preparing again would cost the next signaller a system call. */
        if (is_ready(context))
            return true;
    }
}

bool wait_until(const struct scheduler *scheduler, struct cause cause, const void *key,
                bool (*is_ready)(void *), void *context, int64_t timeout)
{
    if (timeout <= 0)
        return false;
    struct thread *thread = thread_self();
    int64_t now = clock_now();
    int64_t deadline = time_add(now, timeout);
    int64_t spun = time_min(deadline, now + spin_budget(&thread->spin, scheduler->options.spin_ns));
    if (spin_for(scheduler, is_ready, context, spun)) {
        thread->spin.paid = true;
        return true;
    }
    wait_yield_slots(thread, cause);
    bool ready = sleep_for(key, is_ready, context, deadline);
    wait_resume_slots(thread);
    spin_note_sleep(&thread->spin, clock_now() - spun);
    return ready;
}
