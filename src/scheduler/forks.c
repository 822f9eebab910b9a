#include "scheduler/forks.h"

#include <filch/typed.h>

#include "scheduler/frame.h"
#include "scheduler/watch.h"
#include "sleep/lot.h"

enum {
    FULL_CAPACITY = FILCH_MAX_FORKS + 1,
    EMERGENCY_CAPACITY = 128,
    KEPT_SLOTS = 2048 /* a whole number of pages */
};

_Thread_local filch_impl_stack *filch_impl_v1_stack;

/* Where address space is capped, a smaller stack is better than none. */
static bool reserve(struct fork_stack *stack)
{
    for (uint32_t capacity = FULL_CAPACITY; capacity > EMERGENCY_CAPACITY; capacity /= 2) {
        filch_impl_slot *slots = pages_reserve(capacity * sizeof *slots);
        if (slots && pages_commit(slots, capacity * sizeof *slots)) {
            fork_stack_attach(stack, slots, capacity);
            return true;
        }
        if (slots)
            pages_release(slots, capacity * sizeof *slots);
    }
    return false;
}

void forks_release(struct fork_stack *stack)
{
    if (stack->slots)
        pages_release(stack->slots, stack->capacity * sizeof *stack->slots);
}

void forks_trim(struct fork_stack *stack)
{
    if (stack->touched <= KEPT_SLOTS)
        return;
    size_t size = (stack->capacity - KEPT_SLOTS) * sizeof *stack->slots;
    pages_decommit(stack->slots + KEPT_SLOTS, size);
    if (!pages_commit(stack->slots + KEPT_SLOTS, size))
        stack->capacity = KEPT_SLOTS;
    stack->touched = KEPT_SLOTS;
}

static void call_on(struct fork_stack *stack, filch_impl_thunk thunk, void *payload)
{
    filch_impl_stack *outer = filch_impl_v1_stack;
    filch_impl_v1_stack = &stack->fast;
    thunk(&stack->fast, fork_stack_head(stack), payload);
    /* A worker's own stack stays in place, for its next filch_join. */
    if (outer || !stack->id)
        filch_impl_v1_stack = outer;
}

/* A stack that no thief knows of has the id 0, and gates that stop only an overflow. */
static void call_on_hidden(struct fork_stack *stack, filch_impl_thunk thunk, void *payload)
{
    stack->fast.limit = stack->slots + stack->capacity - 1;
    stack->fast.floor = stack->slots;
    call_on(stack, thunk, payload);
}

__attribute__((noinline)) static void call_alone(filch_impl_thunk thunk, void *payload)
{
    struct fork_stack stack = {0};
    if (reserve(&stack)) {
        call_on_hidden(&stack, thunk, payload);
        forks_release(&stack);
    } else {
        filch_impl_slot slots[EMERGENCY_CAPACITY];
        fork_stack_attach(&stack, slots, EMERGENCY_CAPACITY);
        call_on_hidden(&stack, thunk, payload);
    }
}

void forks_call(struct worker *worker, filch_impl_thunk thunk, void *payload)
{
    if (likely(worker && (worker->forks.slots || reserve(&worker->forks)))) {
        call_on(&worker->forks, thunk, payload);
        return;
    }
    struct fork_stack *current = (struct fork_stack *)filch_impl_v1_stack;
    if (current && !current->id)
        call_on(current, thunk, payload);
    else
        call_alone(thunk, payload);
}

filch_impl_slot *forks_steal(struct worker *thief, struct worker *victim)
{
    struct fork_state state = fork_stack_state(&victim->forks);
    filch_impl_slot *slot =
        fork_state_has_public(state) ? fork_stack_steal(&victim->forks, state) : NULL;
    if (!slot)
        counter_add(&thief->failed_steals, 1);
    else
        fork_slot_begin(slot, &thief->forks);
    return slot;
}

void forks_run_stolen(struct worker *thief, const struct worker *victim, filch_impl_slot *slot)
{
    annotate_acquire(slot);
    counter_add(&thief->steals, 1);
    struct frame frame;
    frame_push(thief, &frame, frame_job_of_fork(victim, slot));
    watch_fork_begin(thief, &frame, victim, slot);
    forks_call(thief, slot->thunk, slot->payload);
    watch_end(thief);
    frame_pop(thief, &frame);
    worker_repay(thief);

    annotate_release(slot);
    fork_slot_finish(slot);
    /* Pairs with the fence in lot_prepare. The slot may be reused by now, and is only a key. */
    fence_full();
    lot_signal(slot);
}

void forks_relieve(struct worker *thief, struct worker *victim)
{
    struct fork_state state = fork_stack_state(&victim->forks);
    if (!state.armed && !fork_state_has_public(state) &&
        !(fork_stack_request(&victim->forks) && forks_force(thief, &victim->forks)))
        return;
    filch_impl_slot *slot = forks_steal(thief, victim);
    if (slot) {
        worker_repay(thief);
        forks_run_stolen(thief, victim, slot);
    }
}

static bool pay_barrier(struct worker *thief)
{
    counter_add(&thief->barriers, 1);
    return barrier_all_threads();
}

bool forks_force(struct worker *thief, struct fork_stack *victim)
{
    if (!fork_stack_force_begin(victim, thief->forks.id) || !pay_barrier(thief))
        return false;
    fork_stack_force_end(victim, thief->forks.id);
    return true;
}

bool forks_force_all(struct worker *thief)
{
    struct scheduler *scheduler = thief->scheduler;
    unsigned count = roster_count(&scheduler->workers);
    bool begun = false;
    for (unsigned i = 0; i < count; i++)
        begun |= fork_stack_force_begin(&worker_at(scheduler, i)->forks, thief->forks.id);
    if (!begun || !pay_barrier(thief))
        return false;
    for (unsigned i = 0; i < count; i++)
        fork_stack_force_end(&worker_at(scheduler, i)->forks, thief->forks.id);
    return true;
}
