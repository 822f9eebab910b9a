/* What code compiled with -fsanitize=thread calls for each access, and what the seam adds to that.
 * Only one fiber runs at a time, so memory is sequentially consistent, and orders cost nothing. */
#include <string.h>

#include "caches.h"
#include "ledger.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types. */
#define HOOK(result, name, ...)                                                                    \
    result __tsan_##name(__VA_ARGS__);                                                             \
    result __tsan_##name(__VA_ARGS__)

#define PLAIN_HOOKS(bytes)                                                                         \
    HOOK(void, read##bytes, void *place)                                                           \
    {                                                                                              \
        caches_load(place, CALLER);                                                                \
    }                                                                                              \
    HOOK(void, write##bytes, void *place)                                                          \
    {                                                                                              \
        caches_store(place, CALLER);                                                               \
    }

/* The hooks also get memory orders, as further arguments. */
#define MODIFY_HOOK(type, name, result)                                                            \
    HOOK(type, name, volatile type *place, type operand)                                           \
    {                                                                                              \
        caches_lock(place, CALLER);                                                                \
        type old = *place;                                                                         \
        *place = (type)(result);                                                                   \
        return old;                                                                                \
    }

#define COMPARE_HOOK(type, name)                                                                   \
    HOOK(int, name, volatile type *place, type *expected, type desired)                            \
    {                                                                                              \
        caches_lock(place, CALLER);                                                                \
        bool matches = *place == *expected;                                                        \
        *expected = *place;                                                                        \
        if (matches)                                                                               \
            *place = desired;                                                                      \
        return matches;                                                                            \
    }

#define ATOMIC_HOOKS(type, prefix)                                                                 \
    HOOK(type, prefix##load, volatile type *place)                                                 \
    {                                                                                              \
        caches_load(place, CALLER);                                                                \
        return *place;                                                                             \
    }                                                                                              \
    HOOK(void, prefix##store, volatile type *place, type value)                                    \
    {                                                                                              \
        caches_store(place, CALLER);                                                               \
        *place = value;                                                                            \
    }                                                                                              \
    MODIFY_HOOK(type, prefix##exchange, operand)                                                   \
    MODIFY_HOOK(type, prefix##fetch_add, old + operand)                                            \
    MODIFY_HOOK(type, prefix##fetch_sub, old - operand)                                            \
    MODIFY_HOOK(type, prefix##fetch_and, old &operand)                                             \
    MODIFY_HOOK(type, prefix##fetch_or, old | operand)                                             \
    MODIFY_HOOK(type, prefix##fetch_xor, old ^ operand)                                            \
    COMPARE_HOOK(type, prefix##compare_exchange_weak)                                              \
    COMPARE_HOOK(type, prefix##compare_exchange_strong)
/* NOLINTEND(bugprone-macro-parentheses) */

PLAIN_HOOKS(1)
PLAIN_HOOKS(2)
PLAIN_HOOKS(4)
PLAIN_HOOKS(8)
PLAIN_HOOKS(16)
ATOMIC_HOOKS(uint8_t, atomic8_)
ATOMIC_HOOKS(uint16_t, atomic16_)
ATOMIC_HOOKS(uint32_t, atomic32_)
ATOMIC_HOOKS(uint64_t, atomic64_)

static void touch_range(const void *start, size_t size, bool writes, code_address site)
{
    uintptr_t end = (uintptr_t)start + size;
    for (uintptr_t at = (uintptr_t)start; at < end; at += CACHE_LINE - at % CACHE_LINE)
        (writes ? caches_store : caches_load)((const void *)at, site);
}

HOOK(void, read_range, void *start, size_t size)
{
    touch_range(start, size, false, CALLER);
}

HOOK(void, write_range, void *start, size_t size)
{
    touch_range(start, size, true, CALLER);
}

HOOK(void, atomic_thread_fence, void)
{
    caches_fence(CALLER);
}

HOOK(void, atomic_signal_fence, void) {}

/* Each file calls it before main. Until there are costs, accesses take no time. */
HOOK(void, init, void)
{
    if (!lines)
        lines = memory_for_engine(MEMORY_END / CACHE_LINE * sizeof *lines);
}

void *simulated_memcpy(void *to, const void *from, size_t size)
{
    touch_range(from, size, false, CALLER);
    touch_range(to, size, true, CALLER);
    return memcpy(to, from, size);
}

void *simulated_memset(void *to, int byte, size_t size)
{
    touch_range(to, size, true, CALLER);
    return memset(to, byte, size);
}

void simulated_fence(void)
{
    caches_fence(CALLER);
}

/* These three touch nothing that is shared, so no other thread need catch up. */

void simulated_relax(void)
{
    ledger_add(COST_SPIN, CALLER, 0, costs.relax);
    running.now += costs.relax;
}

int64_t simulated_ticks(void)
{
    running.now += costs.ticks;
    return running.now / NANOSECOND_PS;
}

int64_t clock_now(void)
{
    ledger_add(COST_CLOCK, CALLER, 0, costs.clock);
    running.now += costs.clock;
    return running.now / NANOSECOND_PS;
}
