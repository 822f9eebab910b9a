#include "ledger.h"

#include <inttypes.h>
#include <stdio.h>

#include "../complain.h"
#include "../hash.h"

enum { ENTRIES = 1 << 15 };

static struct entry {
    code_address site, writer;
    enum cost kind;
    uint64_t count;
    picoseconds total;
} entries[ENTRIES];

bool ledger_is_open;

void ledger_record(enum cost kind, code_address site, code_address writer, picoseconds span)
{
    uint64_t first = hash((uint64_t)site << 32 | writer);
    for (uint64_t step = 0; step < ENTRIES; step++) {
        struct entry *entry = &entries[(first + step) % ENTRIES];
        if (!entry->count ||
            (entry->site == site && entry->writer == writer && entry->kind == kind)) {
            *entry = (struct entry){site, writer, kind, entry->count + 1, entry->total + span};
            return;
        }
    }
    fail("the ledger of costs is full");
}

void ledger_print(void)
{
    static const char *const names[COST_KINDS] = {[COST_STALL] = "stall",
                                                  [COST_SPIN] = "spin",
                                                  [COST_CLOCK] = "clock",
                                                  [COST_YIELD] = "yield",
                                                  [COST_WAKE] = "wake-up",
                                                  [COST_BARRIER] = "barrier",
                                                  [COST_THREAD_START] = "thread-start",
                                                  [COST_THREAD_STATE] = "thread-state"};
    for (const struct entry *entry = entries; entry < entries + ENTRIES; entry++)
        if (entry->count)
            printf("cost %s %" PRIu32 " %" PRIu32 " %" PRIu64 " %" PRId64 "\n", names[entry->kind],
                   entry->site, entry->writer, entry->count, entry->total / NANOSECOND_PS);
}
