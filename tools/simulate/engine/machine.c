/* The virtual machine. */
#include "../machine.h"

#include "ledger.h"

static uint64_t tally;

void machine_run(unsigned cpus, char *const *settings, void *(*trial)(void *), void *arg)
{
    costs_read(settings);
    cpu_count = cpus;
    memory_init();
    caches_init();
    threads_boot(trial, arg);
}

void *machine_allocate(size_t size)
{
    return memory_take(size, CACHE_LINE);
}

void machine_work(double nanoseconds)
{
    spend((picoseconds)(nanoseconds * NANOSECOND_PS));
}

void machine_note_comparison(void)
{
    spend(costs.comparison);
}

void machine_tally(uint64_t amount)
{
    tally += amount;
}

uint64_t machine_take_tally(void)
{
    uint64_t taken = tally;
    tally = 0;
    return taken;
}

int64_t machine_cpu_time(void)
{
    threads_catch_up();
    picoseconds total = 0;
    for (unsigned i = 0; i < thread_count; i++)
        total += threads_cpu_time(&threads[i]);
    return total / NANOSECOND_PS;
}

void machine_begin_explaining(void)
{
    ledger_is_open = true;
}

void machine_end_explaining(void)
{
    ledger_is_open = false;
    ledger_print();
}
