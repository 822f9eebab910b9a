/* The memory of a fork stack. Its slots cannot move, since thieves and joiners point at them. So it
 * reserves address space for them all, and commits memory as it grows.
 */
#ifndef FILCH_SCHEDULER_FORK_MEMORY_H
#define FILCH_SCHEDULER_FORK_MEMORY_H

#include "queue/fork_stack.h"

/* False if there is no address space or memory. */
bool fork_memory_reserve(struct fork_stack *stack);
/* Call after a fork that took the slow path. It aborts if the stack cannot grow. */
void fork_memory_grow(struct fork_stack *stack);
/* Gives back the pages of an empty stack that has been deep. */
void fork_memory_trim(struct fork_stack *stack);
void fork_memory_release(struct fork_stack *stack);

#endif
