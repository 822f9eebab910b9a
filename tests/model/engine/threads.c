/* Simulated threads and simulated time. */
#include <setjmp.h>
#include <string.h>

#include "engine.h"

enum {
    MOST_STEPS = 20000,
    TIME_SLICE = 1000, /* steps */
    CLOCK_TICK = 300   /* nanoseconds that pass whenever the clock is read */
};

#define NEVER INT64_MAX

enum state { UNUSED, AWAKE, BLOCKED, SETTLING, FROZEN, ENDED };

static struct simulated_thread {
    enum state state;
    const volatile void *key;
    int64_t deadline;
    bool is_freezable, computes;
    void (*run)(void *);
    void *arg;
} threads[MAX_THREADS];

static struct execution {
    unsigned steps;
    int64_t now;
    int started;
    bool may_not_freeze, is_over;
} execution;

int running;
static const struct model_check *check;
static struct totals totals;
static jmp_buf exits[MAX_THREADS];
static uint64_t handovers[MAX_THREADS]; /* starting and joining synchronize on these */

static void add_threads(struct candidates *candidates, int first, enum state state)
{
    for (int i = 0, at = first; i < execution.started; i++, at++) {
        at = at < execution.started ? at : 0;
        if (threads[at].state == BLOCKED && threads[at].deadline <= execution.now)
            threads[at].state = AWAKE;
        if (threads[at].state == state)
            candidates->threads[candidates->count++] = at;
    }
}

static void add_next_to_time_out(struct candidates *candidates)
{
    int64_t earliest = NEVER;
    for (int i = 0; i < execution.started; i++) {
        if (threads[i].state == BLOCKED && threads[i].deadline < earliest) {
            earliest = threads[i].deadline;
            candidates->threads[candidates->count] = i;
        }
    }
    candidates->count += earliest != NEVER;
}

static void reschedule(const struct model_site *site)
{
    if (++execution.steps > MOST_STEPS)
        model_fail("livelock: the check has not ended after %d steps", MOST_STEPS);
    if (execution.steps % TIME_SLICE == 0)
        site = nullptr;
    struct candidates candidates = {.count = 0};
    add_threads(&candidates, site ? running : running + 1, AWAKE);
    if (!candidates.count)
        add_threads(&candidates, 0, SETTLING);
    candidates.awake = candidates.count;
    add_next_to_time_out(&candidates);
    if (!candidates.count)
        model_fail("deadlock: every thread waits");

    int self = running;
    running = search_pick_thread(&candidates, site);
    if (threads[running].state == BLOCKED)
        execution.now = threads[running].deadline;
    threads[running].state = AWAKE;
    if (running == self)
        return;
    relacy_switch_to(running);
    if (execution.is_over)
        _longjmp(exits[self], 1);
    system_enter_thread();
}

static void pause_as(enum state state)
{
    threads[running].state = state;
    reschedule(nullptr);
}

void threads_step(struct model_site *site)
{
    site->reached = true;
    if (threads[running].is_freezable && !execution.may_not_freeze &&
        search_decide(DECIDE_FREEZE)) {
        execution.may_not_freeze = true;
        totals.frozen++;
        trace_add(site, nullptr, 0, "frozen before this");
        pause_as(FROZEN);
    } else {
        reschedule(site);
    }
}

void model_freezable(bool freezable)
{
    threads[running].is_freezable = freezable;
}

void model_thaw(void)
{
    execution.may_not_freeze = true;
    for (int i = 0; i < execution.started; i++)
        if (threads[i].state == FROZEN)
            threads[i].state = AWAKE;
}

bool threads_block(const volatile void *key, int64_t deadline)
{
    threads[running].key = key;
    threads[running].deadline = deadline;
    pause_as(BLOCKED);
    return execution.now < deadline;
}

void threads_wake(const volatile void *key)
{
    for (int i = 0; i < execution.started; i++)
        if (threads[i].state == BLOCKED && threads[i].key == key)
            threads[i].state = AWAKE;
}

bool threads_is_blocked(int thread)
{
    return threads[thread].state == BLOCKED && !threads[thread].computes;
}

int64_t threads_cpu_time(int thread)
{
    return threads[thread].computes ? execution.now : 0;
}

int64_t threads_read_clock(void)
{
    return execution.now += CLOCK_TICK;
}

void model_yield(void)
{
    pause_as(AWAKE);
}

void model_settle(void)
{
    pause_as(SETTLING);
}

void model_post(unsigned *event)
{
    memory_access(event, sizeof *event, ACCESS_ATOMIC | ACCESS_WRITE, __builtin_return_address(0));
    ++*event;
    threads_wake(event);
}

unsigned model_posts(const unsigned *event)
{
    return *event;
}

void model_await(unsigned *event, unsigned posts)
{
    while (model_posts(event) < posts)
        threads_block(event, NEVER);
}

void model_compute(unsigned *event, unsigned posts)
{
    threads[running].computes = true;
    model_await(event, posts);
    threads[running].computes = false;
}

int model_start(void (*run)(void *), void *arg)
{
    if (execution.started == MAX_THREADS)
        model_fail("the check starts more than %d threads", MAX_THREADS);
    int thread = execution.started++;
    threads[thread] = (struct simulated_thread){.state = AWAKE, .run = run, .arg = arg};
    atomics_synchronize(&handovers[thread]);
    return thread;
}

void model_join(int thread)
{
    while (threads[thread].state != ENDED)
        threads_block(&threads[thread], NEVER);
    atomics_synchronize(&handovers[thread]);
}

static void run_check(void)
{
    memset(threads, 0, sizeof threads);
    threads[0].state = AWAKE;
    execution = (struct execution){.started = 1, .now = 1000000000};
    running = 0;
    search_begin_execution();
    trace_begin(check->name);
    system_enter_thread();
    check->run();
    execution.is_over = true;
}

/* A thread leaves through its exit once the check has returned, wherever it was. */
static void run_thread(int thread)
{
    memory_watch_stack(thread, __builtin_frame_address(0));
    if (thread == 0) {
        run_check();
    } else if (!execution.is_over && !_setjmp(exits[thread])) {
        system_enter_thread();
        atomics_synchronize(&handovers[running]);
        threads[running].run(threads[running].arg);
        system_exit_thread();
        atomics_synchronize(&handovers[running]);
        threads_wake(&threads[running]);
        pause_as(ENDED);
    }
}

static bool reads_older_value(void)
{
    return search_decide(DECIDE_STALE_READ);
}

static bool wants_another_execution(void)
{
    totals.executions++;
    memory_reset();
    atomics_reset();
    system_reset();
    return search_end_execution();
}

struct totals threads_run(const struct model_check *given)
{
    check = given;
    totals = (struct totals){0, 0};
    relacy_run(&(struct relacy_client){run_thread, reads_older_value, wants_another_execution});
    return totals;
}
