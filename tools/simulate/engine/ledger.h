/* The ledger: which lines of source the CPUs' time went to, apart from work and cache hits. */
#ifndef FILCH_SIMULATE_LEDGER_H
#define FILCH_SIMULATE_LEDGER_H

#include "caches.h"

enum cost {
    COST_STALL,
    COST_SPIN,
    COST_CLOCK,
    COST_YIELD,
    COST_WAKE,
    COST_BARRIER,
    COST_THREAD_START,
    COST_THREAD_STATE,
    COST_KINDS
};

extern bool ledger_is_open;

void ledger_record(enum cost kind, code_address site, code_address writer, picoseconds span);

/* For a stall, `writer` is the code that last wrote the cache line, or 0 for a wait on stores. */
static inline void ledger_add(enum cost kind, code_address site, code_address writer,
                              picoseconds span)
{
    if (unlikely(ledger_is_open))
        ledger_record(kind, site, writer, span);
}

/* A line for each entry: "cost KIND SITE WRITER COUNT NANOSECONDS". */
void ledger_print(void);

#endif
