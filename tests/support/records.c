#include "support/records.h"

#include "support/test.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

int *ledger_open(int entries)
{
    int *ledger = calloc((size_t)entries, sizeof *ledger);
    REQUIRE(ledger);
    return ledger;
}

void ledger_mark(void *entry)
{
    ++*(int *)entry;
}

void ledger_close(int *ledger, int entries)
{
    for (int i = 0; i < entries; i++)
        REQUIRE_EQ(ledger[i], 1);
    free(ledger);
}

static int journal[200000];
static atomic_int noted;

void journal_note(void *number)
{
    int position = atomic_fetch_add_explicit(&noted, 1, memory_order_relaxed);
    REQUIRE((size_t)position < COUNT_OF(journal));
    journal[position] = (int)(intptr_t)number;
}

int journal_length(void)
{
    return noted;
}

int journal_at(int position)
{
    REQUIRE(position < noted);
    return journal[position];
}

int journal_position_of(int number)
{
    int position = 0;
    while (journal_at(position) != number)
        position++;
    return position;
}

void journal_require_ascending(int length)
{
    REQUIRE_EQ(journal_length(), length);
    for (int i = 0; i < length; i++)
        REQUIRE_EQ(journal_at(i), i);
}

void tally_run(void *counts)
{
    atomic_fetch_add_explicit(&((tally *)counts)->runs, 1, memory_order_relaxed);
}

void *tally_run_async(void *counts)
{
    tally_run(counts);
    return counts;
}

void tally_done(void *counts, int status)
{
    tally *self = counts;
    REQUIRE(status == 0 || status == -ECANCELED);
    atomic_fetch_add_explicit(status ? &self->cancelled : &self->finished, 1, memory_order_relaxed);
}
