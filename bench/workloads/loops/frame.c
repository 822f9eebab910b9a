/* A game's frame at 60 Hz: six short loops with serial work between, then sleep until the next.
 *
 * In the background variant each frame begins by handing off tasks that it does not wait for, as
 * for loading assets. OpenMP and pthreadpool take no such tasks, so theirs go to one more thread.
 */
#include "loops.h"

#include "support/percentile.h"
#include "support/pooling.h"
#include "support/system.h"

#include <filch.h>

#include <stdlib.h>

enum { PLAIN, BACKGROUND };
enum { USUAL_FRAMES = 12, WARM_UP_FRAMES = 2, LOOPS = 6, TASKS_PER_FRAME = 2 };

#define PERIOD_NS (BENCH_SECOND / 60)
#define GAP_NS (30 * BENCH_US)
#define TASK_NS (2 * BENCH_MS)

static const size_t loop_sizes[LOOPS] = {300000, 40000, 200000, 100000, 20000, 240000};

static bench_sample *current;
static counted_array arrays[LOOPS];
static bench_pool side_pool;
static uint64_t tasks;

static void background_task(void *number)
{
    bench_burn((int64_t)bench_scaled(current, TASK_NS));
    tally_task(number);
}

static void hand_off(const team *members)
{
    void *number = tally_number(++tasks);
    if (side_pool.handle)
        bench_submit(side_pool, tasks);
#if BENCH_HAVE_TBB
    else if (team_plays(current, "tbb"))
        enqueue_tbb(background_task, number);
#endif
    else
        BENCH_CHECK(filch_submit(members->pool, background_task, number));
}

static double frame_us(const team *members, int64_t due)
{
    bench_sleep_until(due);
    int64_t began = bench_now();
    for (int i = 0; current->variant == BACKGROUND && i < TASKS_PER_FRAME; i++)
        hand_off(members);
    for (int i = 0; i < LOOPS; i++) {
        bench_spin_until(bench_now() + GAP_NS);
        counted_pass(&arrays[i], current->job);
    }
    return (double)(bench_now() - began) / BENCH_US;
}

static void play(void *members)
{
    size_t frames = bench_scaled(current, USUAL_FRAMES);
    double *times = bench_alloc(frames, sizeof *times);
    int64_t due = bench_now() - PERIOD_NS;
    for (int i = 0; i < WARM_UP_FRAMES; i++)
        frame_us(members, due += PERIOD_NS);
    bench_start(current);
    for (size_t i = 0; i < frames; i++)
        times[i] = frame_us(members, due += PERIOD_NS);
    bench_stop(current);
    current->values[0] = bench_percentile(times, frames, 50);
    current->values[1] = bench_cpu_percent(current);
    free(times);
}

static void run(bench_sample *sample)
{
    current = sample;
    team members = team_open(sample);
    if (sample->variant == BACKGROUND && !team_plays(sample, "filch") && !team_plays(sample, "tbb"))
        side_pool = (bench_pool){&bench_mutex_pool,
                                 bench_mutex_pool.create(&(bench_pool_config){background_task, 1})};
    for (int i = 0; i < LOOPS; i++)
        counted_open(&arrays[i], members, bench_scaled(sample, loop_sizes[i]));
    team_run(play, &members);
    tally_wait(tasks);
    tally_expect(tasks, 1);
    for (int i = 0; i < LOOPS; i++)
        counted_close(&arrays[i]);
    if (side_pool.handle)
        bench_pool_close(side_pool);
    team_close(sample, members);
}

/* clang-format off */
BENCH_WORKLOAD(frame,
    .name = "frame",
    .family = "loops",
    .summary = "six short loops 30 us apart, at 60 Hz; in the background, two tasks of 2 ms a frame",
    .max_runs = 3,
    .variants = {[PLAIN] = "plain", [BACKGROUND] = "background"},
    .threads = {2},
    .metrics = {{"median frame", "us"}, {"CPU", "% of one"}},
    .targets = {{BENCH_RATIO, 1.05, "tbb", .metric = "median frame"}},
    .entries = {EVEN_LOOP_ENTRIES(run)})
/* clang-format on */
