#include "scheduler/forks.h"

#include "scheduler/borrow.h"
#include "scheduler/fork_memory.h"

enum { EMERGENCY_CAPACITY = 128 };

static void call_on(struct fork_stack *stack, filch_impl_thunk thunk, void *payload)
{
    filch_impl_stack *outer = filch_impl_v1_stack;
    filch_impl_v1_stack = &stack->fast;
    thunk(&stack->fast, fork_stack_head(stack), payload);
    /* A worker's own stack stays in place, for its next filch_join. */
    if (outer || !stack->id)
        filch_impl_v1_stack = outer;
}

__attribute__((noinline)) void forks_call_alone(filch_impl_thunk thunk, void *payload)
{
    struct fork_stack stack = {};
    filch_impl_slot emergency[EMERGENCY_CAPACITY];
    bool is_mapped = fork_memory_reserve(&stack);
    if (!is_mapped)
        fork_stack_attach(&stack, emergency, EMERGENCY_CAPACITY, EMERGENCY_CAPACITY);
    fork_stack_open_hidden(&stack);
    call_on(&stack, thunk, payload);
    if (is_mapped)
        fork_memory_release(&stack);
}

void forks_call(struct worker *worker, filch_impl_thunk thunk, void *payload)
{
    if (likely(worker && (worker->forks.slots || fork_memory_reserve(&worker->forks)))) {
        call_on(&worker->forks, thunk, payload);
        return;
    }
    struct fork_stack *current = (struct fork_stack *)filch_impl_v1_stack;
    if (current && !current->id)
        call_on(current, thunk, payload);
    else
        forks_call_alone(thunk, payload);
}

filch_impl_slot *forks_steal(struct worker *thief, struct worker *victim)
{
    struct fork_state state = fork_stack_state(&victim->forks);
    filch_impl_slot *slot =
        fork_state_has_public(state) ? fork_stack_steal(&victim->forks, state) : nullptr;
    if (!slot)
        counter_add(&thief->status.failed_steals, 1);
    else
        fork_slot_begin(slot, &thief->forks);
    return slot;
}

filch_impl_slot *forks_insist(struct worker *thief, struct worker *victim)
{
    struct fork_state state = fork_stack_state(&victim->forks);
    if (!state.armed && !fork_state_has_public(state) &&
        !(fork_stack_request(&victim->forks) && forks_force(thief, &victim->forks)))
        return nullptr;
    return forks_steal(thief, victim);
}

void forks_run_stolen(struct worker *thief, const struct worker *victim, filch_impl_slot *slot)
{
    annotate_acquire(slot);
    uint32_t outer_level = thief->forks.base_level;
    fork_stack_descend_from(
        &thief->forks, fork_stack_level(&victim->forks, (uint32_t)(slot - victim->forks.slots)));
    const struct frame *forked_in = frame_of_fork(victim, slot);
    struct borrowing work;
    work.frame.home = forked_in->home;
    work.frame.code = (uintptr_t)slot->thunk;
    borrow_begin(&work, thief, victim, slot,
                 atomic_load_explicit(&forked_in->float_mode, memory_order_relaxed));
    forks_call(thief, slot->thunk, slot->payload);
    borrow_end(&work, thief);
    thief->forks.base_level = outer_level;

    annotate_release(slot);
    fork_slot_finish(slot);
    /* Pairs with the fence in waiter_add. The slot may be reused by now, and is only a key. */
    fence_full();
    wake_all(slot);
}

static bool pay_barrier(struct worker *thief)
{
    counter_add(&thief->status.barriers, 1);
    return barrier_all_threads();
}

static bool is_silent(struct fork_stack *stack)
{
    struct fork_state state = fork_stack_state(stack);
    return !state.armed && !fork_state_has_public(state) && fork_stack_request(stack);
}

static bool force_all(struct worker *thief, bool only_silent)
{
    bool begun = false;
    FOR_EACH_PRODUCER (producer, thief->scheduler, listed) {
        struct worker *owner = producer_worker(producer);
        if (owner && (!only_silent || is_silent(&owner->forks)))
            begun |= fork_stack_force_begin(&owner->forks, thief->forks.id);
    }
    if (!begun || !pay_barrier(thief))
        return false;
    FOR_EACH_PRODUCER (producer, thief->scheduler, listed)
        if (producer_worker(producer))
            fork_stack_force_end(&producer_worker(producer)->forks, thief->forks.id);
    return true;
}

static bool force_in_turn(struct worker *thief, int running)
{
    _Atomic(int64_t) *next_at = &thief->scheduler->next_barrier_at;
    int64_t now = clock_now(), due = atomic_load_explicit(next_at, memory_order_relaxed);
    if (now < due ||
        !atomic_compare_exchange_strong_explicit(next_at, &due, now + LONGEST_BARRIER_TURN,
                                                 memory_order_relaxed, memory_order_relaxed))
        return false;
    bool has_forced = force_all(thief, true);
    atomic_store_explicit(next_at, has_forced ? clock_now() + gap_between_barriers(running) : now,
                          memory_order_relaxed);
    return has_forced;
}

bool forks_force(struct worker *thief, struct fork_stack *victim)
{
    int running = scheduler_running(thief->scheduler);
    if (is_crowd(running))
        return force_in_turn(thief, running);
    if (!fork_stack_force_begin(victim, thief->forks.id) || !pay_barrier(thief))
        return false;
    fork_stack_force_end(victim, thief->forks.id);
    return true;
}

bool forks_force_all(struct worker *thief)
{
    int running = scheduler_running(thief->scheduler);
    return is_crowd(running) ? force_in_turn(thief, running) : force_all(thief, false);
}
