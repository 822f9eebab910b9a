/* Leapfrogging: what a joiner may steal while it waits for a stolen fork (Wagner and Calder,
 * 1993).
 *
 * All that the thief forks, from the depth where it began, descends from that fork. So does all
 * that is forked by whoever stole from the thief above that depth, and so on along a trail.
 *
 * A trail can go cold between reading it and stealing, and the stack at its end may by then hold
 * unrelated forks behind an identical word. So the joiner marks that word, follows the trail again,
 * and steals only if its mark is still there. The owner wipes marks whenever it joins a public
 * slot, so the stolen slot was already there while the trail still held.
 */
#ifndef FILCH_QUEUE_LEAPFROG_H
#define FILCH_QUEUE_LEAPFROG_H

#include "memory/table.h"
#include "queue/fork_stack.h"

/* In both calls, entry `id - 1` of `stacks` is the stack with that id. */

/* The first stack on the trail from `awaited` that is not quiet, if any. Those with public slots
 * come first. */
struct fork_stack *leapfrog_prospect(const struct table *stacks, const filch_impl_slot *awaited);

/* Claims a descendant of `awaited` from `victim`, as fork_stack_steal does. */
filch_impl_slot *leapfrog_steal(const struct table *stacks, const filch_impl_slot *awaited,
                                struct fork_stack *victim, uint32_t joiner_id);

#endif
