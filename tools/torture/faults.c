#include "faults.h"

#include <string.h>

#include "../../src/platform/libc.h"
#include "dice.h"
#include "wrappers.h"

static struct {
    tally first, count, odds, calls, struck;
} plans[FAULTS];

static tally allocated;
tally bytes_mapped, threads_unjoined;

void faults_plan(enum fault fault, struct fault_plan plan)
{
    tally_set(&plans[fault].calls, 0);
    tally_set(&plans[fault].struck, 0);
    tally_set(&plans[fault].first, plan.first);
    tally_set(&plans[fault].odds, plan.odds);
    tally_set(&plans[fault].count, plan.count);
}

long faults_struck(enum fault fault)
{
    return tally_get(&plans[fault].struck);
}

struct holdings faults_holdings(void)
{
    return (struct holdings){tally_get(&allocated), tally_get(&bytes_mapped),
                             tally_get(&threads_unjoined)};
}

bool strikes(enum fault fault)
{
    long call = tally_add(&plans[fault].calls, 1) - tally_get(&plans[fault].first);
    uint64_t odds = (uint64_t)tally_get(&plans[fault].odds);
    if (call < 0 || call >= tally_get(&plans[fault].count) ||
        (odds > 1 && scramble((uint64_t)call + odds) % odds != 0))
        return false;
    tally_add(&plans[fault].struck, 1);
    return true;
}

static void *allocate(void *context, size_t size, size_t alignment)
{
    (void)context;
    void *block = aligned_allocate(size, alignment);
    if (!block)
        return nullptr;
    tally_add(&allocated, (long)size);
    return memset(block, 0xA5, size);
}

static void release(void *context, void *block, size_t size)
{
    (void)context;
    tally_add(&allocated, -(long)size);
    aligned_release(block);
}

const filch_allocator counting_allocator = {allocate, release, nullptr};
