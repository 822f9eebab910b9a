/* Tasks that record what became of them. */
#ifndef TESTS_RECORDS_H
#define TESTS_RECORDS_H

#include <stdatomic.h>

/* A ledger has a plain int for each task. So it shows a task that ran twice or never, and
 * ThreadSanitizer checks that the wait for the task made its write visible. */
int *ledger_open(int entries);
void ledger_mark(void *entry);
/* Requires each entry to have been marked once, and frees the ledger. */
void ledger_close(int *ledger, int entries);

/* The process's one journal lists numbers, passed as pointers, in the order they were noted. */
void journal_note(void *number);
int journal_length(void);
int journal_at(int position);
int journal_position_of(int number);
/* Requires the journal to be 0, 1, ..., length - 1. */
void journal_require_ascending(int length);

/* The argument of tasks that are tally_run, with tally_done as their `done`. Starts zeroed. */
typedef struct {
    atomic_int runs;
    atomic_int finished;  /* `done` calls with status 0 */
    atomic_int cancelled; /* `done` calls with -ECANCELED */
} tally;

void tally_run(void *counts);
void *tally_run_async(void *counts);
void tally_done(void *counts, int status);

#define REQUIRE_TALLY(counts, expected_runs, expected_cancellations)                               \
    do {                                                                                           \
        REQUIRE_EQ((counts).runs, expected_runs);                                                  \
        REQUIRE_EQ((counts).finished, expected_runs);                                              \
        REQUIRE_EQ((counts).cancelled, expected_cancellations);                                    \
    } while (0)

#endif
