/* Stand-ins for the platform layer: what the kernel does, and how long it takes. */
#include <string.h>

#include "ledger.h"

/* The library settles for less than this, and a thousand of them fit the simulated memory. */
enum { LARGEST_RESERVATION = 64 << 20 };

/* Locks in the kernel, as the times at which they will next be free. */
static picoseconds barrier_lock, address_space_lock;

static void await_lock(picoseconds *free_at, picoseconds held_for)
{
    threads_catch_up();
    picoseconds wait = *free_at > running.now ? *free_at - running.now : 0;
    *free_at = running.now + wait + held_for;
    spend_exactly(wait);
}

static void charge(enum cost kind, code_address site, picoseconds span)
{
    ledger_add(kind, site, 0, span);
    spend_exactly(span);
}

bool futex_wait(_Atomic(uint32_t) *word, uint32_t expected, int64_t deadline)
{
    spend_exactly(costs.system_call);
    if (atomic_load_explicit(word, memory_order_relaxed) != expected)
        return true;
    if (deadline >= NEVER / 2 / NANOSECOND_PS)
        return threads_sleep(word, NEVER);
    picoseconds slack = running.thread->is_punctual ? 0 : costs.timer_slack;
    return deadline * NANOSECOND_PS > running.now &&
           threads_sleep(word, deadline * NANOSECOND_PS + slack + costs.wake_latency);
}

void futex_wake(_Atomic(uint32_t) *word)
{
    spend_exactly(costs.system_call);
    picoseconds began = running.now;
    threads_wake(word, MOST_THREADS);
    ledger_add(COST_WAKE, CALLER, 0, costs.system_call + running.now - began);
}

void thread_set_punctual(bool punctual)
{
    running.thread->is_punctual = punctual;
}

bool barrier_prepare(void)
{
    return true;
}

bool barrier_was_revoked(void)
{
    return false;
}

static bool is_on_another_cpu(const struct virtual_thread *thread)
{
    return thread->state == ON_CPU && thread != running.thread;
}

/* As on Linux, barriers run one at a time, and interrupt each CPU that runs the program. */
bool barrier_all_threads(void)
{
    picoseconds began = running.now;
    spend_exactly(costs.system_call);
    picoseconds span = 0;
    for (unsigned i = 0; i < thread_count; i++)
        span += is_on_another_cpu(&threads[i]) ? costs.barrier_per_cpu : 0;
    span += span ? costs.barrier : 0;

    running.thread->is_in_barrier = true;
    await_lock(&barrier_lock, span);
    picoseconds lost_by_others = 0;
    for (unsigned i = 0; i < thread_count; i++) {
        if (is_on_another_cpu(&threads[i]) && !threads[i].is_in_barrier) {
            threads_interrupt(&threads[i], costs.interrupt);
            lost_by_others += costs.interrupt;
        }
    }
    spend_exactly(span);
    running.thread->is_in_barrier = false;
    ledger_add(COST_BARRIER, CALLER, 0, running.now - began + lost_by_others);
    return true;
}

signal_mask signals_blocked(void)
{
    spend(costs.system_call);
    return running.thread->blocked_signals;
}

void signals_block(signal_mask mask)
{
    spend(costs.system_call);
    running.thread->blocked_signals = mask;
}

static void change_mappings(void)
{
    await_lock(&address_space_lock, costs.mapping);
    spend_exactly(costs.mapping);
}

int thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *arg)
{
    (void)stack_size;
    change_mappings();
    charge(COST_THREAD_START, CALLER, costs.new_thread);
    struct virtual_thread *started = threads_create(run, arg);
    if (!started)
        return -EAGAIN;
    started->blocked_signals = signals_all();
    *thread = started->id;
    threads_wake(started, 1);
    return 0;
}

void thread_join(pthread_t thread)
{
    threads_catch_up();
    while (threads[thread].state != ENDED)
        threads_sleep(&threads[thread], NEVER);
}

int thread_try_join([[maybe_unused]] pthread_t thread)
{
    return -ENOSYS;
}

void thread_detach(pthread_t thread)
{
    (void)thread;
}

void thread_on_unwind(void (*body)(void *), void *arg, void (*unwound)(void))
{
    (void)unwound;
    body(arg);
}

void thread_yield(void)
{
    charge(COST_YIELD, CALLER, costs.system_call);
    threads_yield();
}

unsigned thread_cache(void)
{
    return caches_of_cpu(running.cpu);
}

uint64_t thread_identity(void)
{
    return running.thread->id;
}

int64_t thread_cpu_time(uint64_t identity)
{
    charge(COST_THREAD_STATE, CALLER, 2 * costs.system_call);
    return threads_cpu_time(&threads[identity]) / NANOSECOND_PS;
}

enum thread_run_state thread_run_state(uint64_t identity)
{
    charge(COST_THREAD_STATE, CALLER, costs.thread_state);
    return threads[identity].state == ASLEEP ? THREAD_ASLEEP : THREAD_RUNNABLE;
}

bool thread_sleeps_on_lock(uint64_t identity)
{
    charge(COST_THREAD_STATE, CALLER, costs.thread_state);
    return threads[identity].state == ASLEEP;
}

bool thread_children_compute(uint64_t identity)
{
    (void)identity;
    charge(COST_THREAD_STATE, CALLER, costs.thread_state);
    return false;
}

/* Every thread may use every CPU. */

unsigned cpus_usable(void)
{
    return cpu_count;
}

unsigned cpus_of_process(void)
{
    return cpu_count;
}

unsigned cpus_of_creator(uint64_t identity)
{
    (void)identity;
    return cpu_count;
}

void thread_join_process(void) {}

void thread_follow(uint64_t identity)
{
    (void)identity;
}

void *pages_reserve(size_t size)
{
    if (size > LARGEST_RESERVATION)
        return nullptr;
    change_mappings();
    return memory_take(size, PAGE);
}

void *pages_allocate(size_t size)
{
    change_mappings();
    spend((picoseconds)(size / PAGE) * costs.page);
    return memory_take(size, PAGE);
}

bool pages_commit(void *start, size_t size)
{
    (void)start, (void)size;
    change_mappings();
    return true;
}

void pages_discard(void *start, size_t size)
{
    change_mappings();
    memset(start, 0, size);
}

void pages_release(void *start, size_t size)
{
    (void)start, (void)size;
    change_mappings();
}
