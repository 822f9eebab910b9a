#include "support/tally.h"

#include "bench.h"
#include "support/system.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>

/* A slot spans two cache lines, as they are prefetched in pairs. */
enum { MAX_THREADS = 1 << 16, SLOT_SIZE = 128, SPINS_PER_YIELD = 1024 };

#define POLL_NS (50 * BENCH_US)

typedef struct {
    alignas(SLOT_SIZE) _Atomic(uint64_t) count;
    uint64_t sum;
} slot;

static slot slots[MAX_THREADS];
static _Atomic(unsigned) slots_taken;
static thread_local slot *own;

__attribute__((noinline)) static slot *take_slot(void)
{
    unsigned index = atomic_fetch_add_explicit(&slots_taken, 1, memory_order_relaxed);
    bench_check("counting a new thread", index < MAX_THREADS ? 0 : EOVERFLOW);
    return own = &slots[index];
}

void tally_task(void *number)
{
    slot *mine = own ? own : take_slot();
    mine->sum += (uintptr_t)number;
    uint64_t count = atomic_load_explicit(&mine->count, memory_order_relaxed);
    /* Publishes the sum and the task's writes; pairs with the acquire in tally_finished. */
    atomic_store_explicit(&mine->count, count + 1, memory_order_release);
}

void tally_forget_own(void)
{
    slot *mine = own ? own : take_slot();
    mine->sum = 0;
    atomic_store_explicit(&mine->count, 0, memory_order_relaxed);
}

unsigned tally_threads(void)
{
    unsigned taken = atomic_load_explicit(&slots_taken, memory_order_relaxed);
    return taken < MAX_THREADS ? taken : MAX_THREADS;
}

uint64_t tally_finished(void)
{
    uint64_t total = 0;
    for (unsigned i = tally_threads(); i-- > 0;)
        /* Pairs with the release in tally_task. */
        total += atomic_load_explicit(&slots[i].count, memory_order_acquire);
    return total;
}

void tally_wait(uint64_t count)
{
    while (tally_finished() < count)
        bench_sleep(POLL_NS);
}

void tally_spin(uint64_t count)
{
    /* The yield lets a worker run that the kernel has put on this CPU. */
    for (unsigned spins = 1; tally_finished() < count; spins++)
        if (spins % SPINS_PER_YIELD == 0)
            sched_yield();
}

void tally_expect(uint64_t count, uint64_t times)
{
    bench_expect("the number of tasks run", tally_finished(), count * times);
    uint64_t sum = 0;
    for (unsigned i = tally_threads(); i-- > 0;)
        sum += slots[i].sum;
    uint64_t triangle = count % 2 == 0 ? count / 2 * (count + 1) : (count + 1) / 2 * count;
    bench_expect("the sum of the tasks' numbers", sum, triangle * times);
}
