#include "queue/leapfrog.h"

/* A trail can wind through the same threads again and again, and a stale one can loop. What lies
 * past this many steps is left to the joiners further along, who are nearer to it. */
enum { LONGEST_TRAIL = 256 };

struct step {
    struct fork_stack *stack;
    struct fork_state state;
    uint32_t depth; /* the slots from here up descend from the awaited fork */
};

/* Goes to the thief that is running `slot`. False if there is none. */
static bool step_to_thief(struct step *step, const struct table *stacks,
                          const filch_impl_slot *slot)
{
    uint64_t theft = slot ? fork_slot_theft(slot) : 0;
    if (theft == 0 || theft == FORK_DONE)
        return false;
    step->stack = (struct fork_stack *)table_at(stacks, (unsigned)(theft >> 32) - 1);
    step->depth = (uint32_t)theft;
    step->state = fork_stack_state(step->stack);
    return true;
}

/* The newest descendant that was stolen from this step's stack, which its owner awaits first. */
static const filch_impl_slot *next_on_trail(const struct step *step)
{
    return step->state.top > step->depth ? step->stack->slots + step->state.top - 1 : nullptr;
}

struct fork_stack *leapfrog_prospect(const struct table *stacks, const filch_impl_slot *awaited)
{
    struct fork_stack *unarmed = nullptr;
    struct step step;
    for (int steps = 0; steps < LONGEST_TRAIL && step_to_thief(&step, stacks, awaited); steps++) {
        if (step.state.top >= step.depth && fork_state_has_public(step.state))
            return step.stack;
        if (!unarmed && !step.state.armed && !fork_state_has_public(step.state))
            unarmed = step.stack;
        awaited = next_on_trail(&step);
    }
    return unarmed;
}

static bool trail_reaches(const struct table *stacks, const filch_impl_slot *awaited,
                          const struct fork_stack *victim, uint32_t index)
{
    struct step step;
    for (int steps = 0; steps < LONGEST_TRAIL && step_to_thief(&step, stacks, awaited); steps++) {
        if (step.stack == victim && index >= step.depth)
            return true;
        awaited = next_on_trail(&step);
    }
    return false;
}

filch_impl_slot *leapfrog_steal(const struct table *stacks, const filch_impl_slot *awaited,
                                struct fork_stack *victim, uint32_t joiner_id)
{
    struct fork_state seen = fork_stack_state(victim);
    struct fork_state marked = seen;
    marked.mark = joiner_id;
    if (!fork_state_has_public(seen) || !fork_stack_change(victim, seen, marked))
        return nullptr;
    struct fork_state taken = seen;
    taken.top += trail_reaches(stacks, awaited, victim, seen.top);
    taken.mark = 0;
    return fork_stack_change(victim, marked, taken) && taken.top != seen.top
               ? victim->slots + seen.top
               : nullptr;
}
