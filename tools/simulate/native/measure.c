/* Measures the costs of a profile on this machine, and prints each as "NAME NANOSECONDS". */
#include <stdio.h>
#include <stdlib.h>

#include "cpus.h"
#include "platform/ticks.h"

enum { SAMPLES = 101, QUICK_CALLS = 200, MAPPED_PAGES = 256, PAGE = 4096, STACK_SIZE = 16 << 20 };

/* Long enough for a thread to fall asleep. */
enum { SETTLING_TIME = 200 * MICROSECOND };

/* What the main thread shares with its partner, which runs on another CPU. */
static alignas(CACHE_LINE) _Atomic(uint32_t) ball;
static alignas(CACHE_LINE) _Atomic(int64_t) reading;
static alignas(CACHE_LINE) _Atomic(bool) stop;
static void (*partner_step)(void);
static unsigned partner_cpu;

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_of(double (*sample)(void))
{
    double samples[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        samples[i] = sample();
    qsort(samples, SAMPLES, sizeof *samples, by_value);
    return samples[SAMPLES / 2];
}

/* Defines a sample: the mean time of some runs of a statement. */
#define TIMING(name, runs, ...)                                                                    \
    static double name(void)                                                                       \
    {                                                                                              \
        int64_t began = clock_now();                                                               \
        for (int run = 0; run < (runs); run++) {                                                   \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        return (double)(clock_now() - began) / (runs);                                             \
    }

static void settle(void)
{
    for (int64_t end = clock_now() + SETTLING_TIME; clock_now() < end;)
        continue;
}

static void *be_partner(void *arg)
{
    confine_to_cpus(partner_cpu, 1);
    while (!stop)
        partner_step();
    return arg;
}

static double median_with_partner(unsigned cpu, void (*step)(void), double (*sample)(void))
{
    pthread_t partner;
    partner_cpu = cpu;
    partner_step = step;
    stop = false;
    ball = 0;
    MUST(thread_start(&partner, STACK_SIZE, be_partner, nullptr));
    thread_yield();
    double median = median_of(sample);
    stop = true;
    ball = 1;
    futex_wake(&ball);
    thread_join(partner);
    return median;
}

static void return_ball(void)
{
    if (atomic_load_explicit(&ball, memory_order_relaxed))
        atomic_store_explicit(&ball, 0, memory_order_relaxed);
}

static void serve_ball(void)
{
    atomic_store_explicit(&ball, 1, memory_order_relaxed);
    while (atomic_load_explicit(&ball, memory_order_relaxed))
        continue;
}

static void sleep_until_served(void)
{
    futex_wait(&ball, 0, FILCH_FOREVER);
    reading = clock_now();
    ball = 0;
}

static double time_wake_up(bool until_it_runs)
{
    settle();
    int64_t began = clock_now();
    ball = 1;
    futex_wake(&ball);
    int64_t returned = clock_now();
    while (ball)
        continue;
    return (double)((until_it_runs ? reading : returned) - began);
}

static double wake_call(void)
{
    return time_wake_up(false);
}

static double wake_latency(void)
{
    return time_wake_up(true);
}

/* Keeps the longest time for which the partner has lost its CPU. */
static void watch_clock(void)
{
    static int64_t last;
    int64_t now = clock_now();
    if (now - last > reading)
        reading = now - last;
    last = now;
}

static double interrupt(void)
{
    reading = 0;
    barrier_all_threads();
    settle();
    return (double)reading;
}

static void *do_nothing(void *arg)
{
    return arg;
}

static double start_thread(void)
{
    pthread_t thread;
    int64_t began = clock_now();
    MUST(thread_start(&thread, STACK_SIZE, do_nothing, nullptr));
    int64_t returned = clock_now();
    thread_join(thread);
    return (double)(returned - began);
}

TIMING(atomic, QUICK_CALLS, atomic_fetch_add(&ball, 1))
TIMING(relax, QUICK_CALLS, cpu_relax())
TIMING(read_clock, QUICK_CALLS, clock_now())
TIMING(read_ticks, QUICK_CALLS, volatile uint64_t ticks = ticks_now(); (void)ticks)
TIMING(system_call, QUICK_CALLS, futex_wake(&ball))
TIMING(thread_state, 1, thread_run_state(thread_identity()))
TIMING(map_and_unmap, 1, pages_release(pages_reserve(STACK_SIZE), STACK_SIZE))
TIMING(fill_pages, 1,
       pages_release(pages_allocate((size_t)MAPPED_PAGES *PAGE), (size_t)MAPPED_PAGES *PAGE))
TIMING(rally, QUICK_CALLS, serve_ball())
TIMING(barrier, 1, barrier_all_threads())

static void print(const char *name, double nanoseconds)
{
    printf("%s %.1f\n", name, nanoseconds);
}

/* A rally moves the line four times: each side takes it to write, and the other fetches it. */
static void measure_transfers(unsigned cpus)
{
    double nearest = 0, farthest = 0;
    for (unsigned cpu = 1; cpu < cpus; cpu++) {
        double transfer = median_with_partner(cpu, return_ball, rally) / 4;
        nearest = cpu == 1 || transfer < nearest ? transfer : nearest;
        farthest = transfer > farthest ? transfer : farthest;
    }
    print("near_transfer", nearest);
    if (farthest > 2 * nearest)
        print("far_transfer", farthest);
}

int main(void)
{
    unsigned cpus = cpus_usable();
    if (cpus < 2)
        refuse("measuring a profile takes two CPUs");
    print("new_thread", median_of(start_thread));
    confine_to_cpus(0, 1);
    print("atomic", median_of(atomic));
    print("relax", median_of(relax));
    print("clock", median_of(read_clock));
    print("ticks", median_of(read_ticks));
    print("system_call", median_of(system_call));
    print("thread_state", median_of(thread_state));
    print("mapping", median_of(map_and_unmap) / 2);
    print("page", median_of(fill_pages) / MAPPED_PAGES);
    measure_transfers(cpus);
    print("wake_call", median_with_partner(cpus - 1, sleep_until_served, wake_call));
    print("wake_latency", median_with_partner(cpus - 1, sleep_until_served, wake_latency));
    if (barrier_prepare()) {
        print("barrier", median_with_partner(cpus - 1, watch_clock, barrier));
        print("interrupt", median_with_partner(cpus - 1, watch_clock, interrupt));
    }
    return 0;
}
