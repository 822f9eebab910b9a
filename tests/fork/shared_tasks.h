/* Typed tasks that are defined in one file and used in others. */
#ifndef TESTS_FORK_SHARED_TASKS_H
#define TESTS_FORK_SHARED_TASKS_H

#include <filch.h>

FILCH_DECLARE(long, fib, (int, n));

/* Calls a plain function. */
FILCH_DECLARE(void, apply, (filch_fn, fn), (void *, arg));

/* Each counts the leaves of a binary tree by calling the other, which lives in another file. */
FILCH_DECLARE(int, leaves_from_even_level, (int, depth));
FILCH_DECLARE(int, leaves_from_odd_level, (int, depth));

#endif
