/* What the files for Unix systems ask of one another. */
#ifndef FILCH_PLATFORM_POSIX_POSIX_H
#define FILCH_PLATFORM_POSIX_POSIX_H

#include <signal.h>

#include "platform/platform.h"
#include "platform/undisturbed.h"

/* signals_all, as a set. */
void signals_fill(sigset_t *set);

/* Whether thread_start made the thread that has this system id. */
bool thread_is_ours(unsigned system_id);
void threads_after_fork(void);
/* Call first of all on a thread that thread_start made with a stack of this size. */
void stack_note_own(size_t size);

/* The bytes that the process has mapped; 0 if unknown. */
uint64_t address_space_used(void);

#endif
