/* The real machine, on which the same trials run for comparison. */
#include "../machine.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../complain.h"
#include "cpus.h"
#include "platform/platform.h"

enum { MOST_THREADS = 4096, CALIBRATION_STEPS = 100000, CALIBRATIONS = 50 };

static struct {
    alignas(CACHE_LINE) uint64_t sum;
} tallies[MOST_THREADS];

static _Atomic(unsigned) tallies_in_use;
static double steps_per_nanosecond;

/* Each step needs the one before, so the processor cannot overlap them. */
static void take_steps(int64_t steps)
{
    for (uint64_t value = 1; steps > 0; steps--) {
        value = value * value + 1;
        __asm__ volatile("" : "+r"(value));
    }
}

static void calibrate(void)
{
    int64_t best = FILCH_FOREVER;
    for (int i = 0; i < CALIBRATIONS; i++) {
        int64_t began = clock_now();
        take_steps(CALIBRATION_STEPS);
        best = time_min(best, clock_now() - began);
    }
    steps_per_nanosecond = CALIBRATION_STEPS / (double)best;
}

void machine_run(unsigned cpus, char *const *settings, void *(*trial)(void *), void *arg)
{
    (void)settings;
    if (cpus > cpus_usable())
        refuse("this machine has only %u CPUs", cpus_usable());
    confine_to_cpus(0, cpus);
    calibrate();
    trial(arg);
}

void *machine_allocate(size_t size)
{
    void *block;
    MUST(posix_memalign(&block, CACHE_LINE, size));
    return memset(block, 0, size);
}

void machine_work(double nanoseconds)
{
    take_steps((int64_t)(nanoseconds * steps_per_nanosecond));
}

void machine_note_comparison(void) {}

void machine_tally(uint64_t amount)
{
    static thread_local uint64_t *own;
    if (!own) {
        unsigned index = atomic_fetch_add(&tallies_in_use, 1);
        if (index >= MOST_THREADS)
            fail("more than %d threads have done work", MOST_THREADS);
        own = &tallies[index].sum;
    }
    *own += amount;
}

uint64_t machine_take_tally(void)
{
    uint64_t taken = 0;
    for (unsigned i = 0; i < tallies_in_use; i++) {
        taken += tallies[i].sum;
        tallies[i].sum = 0;
    }
    return taken;
}

int64_t machine_cpu_time(void)
{
    return clock() * (SECOND / CLOCKS_PER_SEC);
}

void machine_begin_explaining(void) {}

void machine_end_explaining(void) {}
