/* How long a timer or an outside task waits while one long loop holds every thread.
 *
 * The rivals have no timers, so a thread sleeps and then submits. oneTBB runs its parallel_for in
 * the arena that gets the task. The mutex pool and GLib have no loops, and get a task per index.
 */
#include "support/percentile.h"
#include "support/pooling.h"
#include "support/system.h"
#include "support/threads.h"
#include "workloads/algorithms/algorithms.h"

#include <filch.h>

enum { FINE, COARSE };
enum { ROUNDS = 5, FINE_INDICES_PER_THREAD = 400 };

/* The rivals' tasks. */
enum { PROBE = 1, WHOLE_LOOP, ONE_INDEX };

#define USUAL_LOOP_NS (50 * BENCH_MS)

static loop_job loop;
static bench_pool rival;
static int64_t index_ns, due, started;

/* Each runs on a thread of its own. */
static void (*start_loop)(void), (*start_probe)(void);

static void probe(void *number)
{
    started = bench_now();
    tally_task(number);
}

static void body(void *unused, size_t lo, size_t hi)
{
    (void)unused;
    for (size_t i = lo; i < hi; i++) {
        bench_burn(index_ns);
        tally_task(tally_number(i + 2));
    }
}

static void play(size_t part)
{
    (part == 0 ? start_loop : start_probe)();
}

static void measure(bench_sample *sample)
{
    int64_t loop_ns = (int64_t)bench_scaled(sample, USUAL_LOOP_NS);
    size_t per_thread = sample->variant == FINE ? FINE_INDICES_PER_THREAD : 1;
    loop.count = per_thread * sample->threads;
    loop.body = body;
    index_ns = loop_ns / (int64_t)per_thread;

    double waits_ms[ROUNDS];
    bench_start(sample);
    for (uint64_t round = 0; round < ROUNDS; round++) {
        /* At another moment each round, or it would keep step with whatever polls. */
        due = bench_now() + loop_ns / 10 + loop_ns / 73 * (int64_t)round;
        bench_on_threads(2, play);
        tally_wait((loop.count + 1) * (round + 1));
        bench_expect("the number of tasks that started early", started < due, 0);
        waits_ms[round] = (double)(started - due) / BENCH_MS;
    }
    bench_stop(sample);
    tally_expect(loop.count + 1, ROUNDS);
    sample->values[0] = bench_percentile(waits_ms, ROUNDS, 50);
    sample->values[1] = bench_percentile(waits_ms, ROUNDS, 100);
}

static void filch_loop(void)
{
    loop_filch(&loop);
}

static void filch_probe_by_timer(void)
{
    int64_t left = due - bench_now();
    BENCH_CHECK(filch_timer_start(loop.members.pool, nullptr, probe, tally_number(1),
                                  left > 0 ? left : 0, 0));
}

static void submit_probe(filch_priority priority)
{
    bench_sleep_until(due);
    due = bench_now();
    filch_task_options options = {.priority = priority};
    BENCH_CHECK(filch_submit_with(loop.members.pool, probe, tally_number(1), &options));
}

static void filch_probe_by_task(void)
{
    submit_probe(FILCH_PRIORITY_NORMAL);
}

static void filch_probe_by_urgent_task(void)
{
    submit_probe(FILCH_PRIORITY_HIGH);
}

static void run_filch(bench_sample *sample, void (*kind)(void))
{
    loop.members = team_open(sample);
    start_loop = filch_loop;
    start_probe = kind;
    measure(sample);
    team_close(sample, loop.members);
}

static void run_timer(bench_sample *sample)
{
    run_filch(sample, filch_probe_by_timer);
}

static void run_task(bench_sample *sample)
{
    run_filch(sample, filch_probe_by_task);
}

static void run_urgent(bench_sample *sample)
{
    run_filch(sample, filch_probe_by_urgent_task);
}

static bench_fn rival_loop;

static void rival_task(void *arg)
{
    uintptr_t number = (uintptr_t)arg;
    if (number == PROBE)
        probe(arg);
    else if (number == WHOLE_LOOP)
        rival_loop(&loop);
    else
        body(nullptr, number - ONE_INDEX, number - ONE_INDEX + 1);
}

static void rival_submit_loop(void)
{
    if (rival_loop)
        bench_submit(rival, WHOLE_LOOP);
    else
        for (size_t i = 0; i < loop.count; i++)
            bench_submit(rival, ONE_INDEX + i);
}

static void rival_probe(void)
{
    bench_sleep_until(due);
    bench_submit(rival, PROBE);
}

static void run_rival(bench_sample *sample)
{
    rival = bench_pool_open(sample, rival_task, 0);
    rival_loop = sample->job;
    start_loop = rival_submit_loop;
    start_probe = rival_probe;
    measure(sample);
    bench_pool_close(rival);
}

/* clang-format off */
BENCH_WORKLOAD(behind_loop,
    .name = "behind-loop",
    .family = "elastic",
    .summary = "the wait of a task or timer behind a 50 ms loop, of 400 indices a thread or of one",
    .max_runs = 3,
    .variants = {[FINE] = "fine", [COARSE] = "coarse"},
    .threads = {2},
    .metrics = {{"median wait", "ms"}, {"longest wait", "ms"}},
    .targets = {{BENCH_LIMIT, 20, .subject = "filch"}, {BENCH_LIMIT, 2}},
    .entries = {
        {"filch", run_task},
        {"filch-urgent", run_urgent},
        {"filch-timer", run_timer},
        {"mutex", run_rival},
        {"glib", BENCH_IF_GLIB(run_rival)},
        {"tbb", BENCH_IF_TBB(run_rival), BENCH_IF_TBB(loop_tbb)},
    })
/* clang-format on */
