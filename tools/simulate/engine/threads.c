#include "threads.h"

#include <ucontext.h>

#include "../complain.h"
#include "../hash.h"
#include "memory.h"

enum { LEAD = 60 * NANOSECOND_PS, STACK_SIZE = 4 << 20, LIBRARY_STATE_SIZE = 4096 };

struct running running = {.horizon = NEVER, .thread = threads};
unsigned cpu_count, thread_count;
struct virtual_thread threads[MOST_THREADS];

/* The library's thread-local variables; see tests/model/engine/fibers.h. */
extern void *model_this_thread, *model_this_reader, *model_fork_stack;

static struct virtual_thread *occupants[MOST_CPUS], *queue;

/* A tournament tree of all threads but the running one. An entry is a due time above a thread's
 * id, and each node holds the lesser of its children. */
static int64_t agenda[2 * MOST_THREADS];

static void set_due(struct virtual_thread *thread, picoseconds due)
{
    thread->due = due;
    int64_t entry = due << THREAD_BITS | thread->id;
    unsigned node = MOST_THREADS + thread->id;
    for (; node > 1; node /= 2) {
        agenda[node] = entry;
        entry = time_min(entry, agenda[node ^ 1]);
    }
    agenda[1] = entry;
}

static picoseconds earliest(void)
{
    return agenda[1] >> THREAD_BITS;
}

static picoseconds later(picoseconds a, picoseconds b)
{
    return a > b ? a : b;
}

/* The link in the queue that points to `thread`; for NULL, the last. */
static struct virtual_thread **link_to(const struct virtual_thread *thread)
{
    struct virtual_thread **link = &queue;
    while (*link != thread)
        link = &(*link)->next_queued;
    return link;
}

static void enqueue(struct virtual_thread *thread, picoseconds retry_at)
{
    thread->state = QUEUED;
    thread->next_queued = nullptr;
    *link_to(nullptr) = thread;
    set_due(thread, retry_at);
}

static void occupy(unsigned cpu, struct virtual_thread *thread, picoseconds at)
{
    if (thread->state == QUEUED) {
        *link_to(thread) = thread->next_queued;
        thread->owed += costs.wake_call; /* for the context switch */
    }
    occupants[cpu] = thread;
    thread->state = ON_CPU;
    thread->cpu = cpu;
    thread->on_cpu_from = at;
    set_due(thread, at + thread->owed);
    thread->owed = 0;
}

static void vacate(struct virtual_thread *thread, picoseconds at)
{
    occupants[thread->cpu] = nullptr;
    thread->cpu_time += at - thread->on_cpu_from;
}

static void replace(struct virtual_thread *leaving, struct virtual_thread *coming, picoseconds at)
{
    vacate(leaving, at);
    leaving->owed = later(leaving->due - at, 0);
    occupy(leaving->cpu, coming, at);
    enqueue(leaving, at + costs.time_slice);
}

static void find_cpu(struct virtual_thread *thread)
{
    for (unsigned step = 0; step < cpu_count; step++) {
        unsigned cpu = (thread->cpu + step) % cpu_count;
        if (!occupants[cpu]) {
            occupy(cpu, thread, thread->due);
            return;
        }
    }
    struct virtual_thread *occupant = occupants[thread->cpu];
    picoseconds slice_end = occupant->on_cpu_from + costs.time_slice;
    if (slice_end <= thread->due)
        replace(occupant, thread, thread->due);
    else if (thread->state == QUEUED)
        set_due(thread, slice_end);
    else
        enqueue(thread, slice_end);
}

__attribute__((noinline, noreturn)) static void run_earliest(void)
{
    struct virtual_thread *next;
    for (;;) {
        if (earliest() == NEVER)
            fail("deadlock: every thread sleeps, and none has a deadline");
        next = &threads[agenda[1] % MOST_THREADS];
        if (likely(next->state == ON_CPU))
            break;
        find_cpu(next);
    }
    running.now = next->due;
    running.cpu = next->cpu;
    running.thread = next;
    set_due(next, NEVER);
    running.horizon = earliest() + LEAD;
    model_this_thread = next->library_state;
    model_this_reader = &next->reader;
    model_fork_stack = &next->fork_stack;
    __builtin_longjmp(next->registers, 1);
}

/* The builtins save three words and make no system call, unlike swapcontext. */
__attribute__((noinline)) static void switch_away(void)
{
    if (!__builtin_setjmp(running.thread->registers))
        run_earliest();
}

void threads_catch_up(void)
{
    if (running.now <= earliest())
        return;
    set_due(running.thread, running.now);
    switch_away();
}

static void leave_cpu(enum thread_state state, picoseconds due)
{
    vacate(running.thread, running.now);
    if (queue)
        occupy(running.cpu, queue, running.now);
    running.thread->state = state;
    set_due(running.thread, due);
    switch_away();
}

bool threads_sleep(const volatile void *key, picoseconds deadline)
{
    running.thread->sleeps_on = key;
    leave_cpu(ASLEEP, later(deadline, running.now));
    return running.thread->sleeps_on == nullptr;
}

/* It varies by a tenth, so that threads do not march in step as no real ones would. */
static picoseconds wake_latency(void)
{
    static uint64_t wakes;
    uint64_t random = hash((uint64_t)costs.seed << 32 | wakes++);
    return costs.wake_latency * (picoseconds)(900 + random % 201) / 1000;
}

void threads_wake(const volatile void *key, unsigned most)
{
    for (struct virtual_thread *thread = threads; most && thread < threads + thread_count;
         thread++) {
        if (thread->state != ASLEEP || thread->sleeps_on != key)
            continue;
        thread->state = WAKING;
        thread->sleeps_on = nullptr;
        set_due(thread, time_min(thread->due, running.now + wake_latency()));
        running.now += costs.wake_call;
        most--;
    }
    running.horizon = earliest() + LEAD;
}

void threads_yield(void)
{
    struct virtual_thread *waiting = queue;
    while (waiting && waiting->cpu != running.cpu)
        waiting = waiting->next_queued;
    if (!waiting)
        return;
    running.thread->due = running.now;
    replace(running.thread, waiting, running.now);
    switch_away();
}

void threads_interrupt(struct virtual_thread *thread, picoseconds span)
{
    set_due(thread, thread->due + span);
}

picoseconds threads_cpu_time(const struct virtual_thread *thread)
{
    return thread->cpu_time +
           (thread->state == ON_CPU ? later(running.now - thread->on_cpu_from, 0) : 0);
}

static ucontext_t creator;

/* A new fiber runs only as far as saving its registers, and goes back to its creator. */
static void begin(void)
{
    if (!__builtin_setjmp(threads[thread_count].registers))
        setcontext(&creator);
    running.thread->run(running.thread->arg);
    threads_catch_up();
    threads_wake(running.thread, MOST_THREADS);
    leave_cpu(ENDED, NEVER);
}

static void make_fiber(void)
{
    ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = memory_guarded(STACK_SIZE);
    /* Stacks that all start at one offset would fight over a few sets of the real cache. */
    context.uc_stack.ss_size = STACK_SIZE - thread_count % 64 * CACHE_LINE;
    makecontext(&context, begin, 0);
    swapcontext(&creator, &context);
}

struct virtual_thread *threads_create(void *(*run)(void *), void *arg)
{
    if (thread_count == MOST_THREADS)
        return nullptr;
    struct virtual_thread *thread = &threads[thread_count];
    *thread = (struct virtual_thread){.id = thread_count,
                                      .cpu = running.cpu,
                                      .state = ASLEEP,
                                      .due = NEVER,
                                      .sleeps_on = thread,
                                      .library_state = memory_guarded(LIBRARY_STATE_SIZE),
                                      .run = run,
                                      .arg = arg};
    make_fiber();
    thread_count++;
    return thread;
}

void threads_boot(void *(*run)(void *), void *arg)
{
    for (size_t node = 0; node < sizeof agenda / sizeof *agenda; node++)
        agenda[node] = INT64_MAX;
    /* The library takes a time of 0 for "not yet". */
    set_due(threads_create(run, arg), (picoseconds)SECOND * NANOSECOND_PS);
    run_earliest();
}
