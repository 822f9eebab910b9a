/* A stencil with serial work between its steps. Helpers that spin through the gap are there at once
 * and burn a CPU; helpers that park must be woken. So read the times together with the CPU use.
 */
#include "loops.h"

#include "support/neighbours.h"
#include "support/system.h"
#include "support/work.h"

#include <stdlib.h>
#include <string.h>

enum { WIDTH = 256 };

#define WARM_UP_NS (10 * BENCH_MS)

/* Each is the rows of the grid, and the gap in microseconds. */
#define GAPPED                                                                                     \
    "64+0us", "256+0us", "256+20us", "1024+200us", "8192+200us", "1024+2000us", "64+2000us"
#define CROWDED "256+20us", "1024+200us"
#define ALONE "64+0us", "1024+0us"

/* The rows are joined end to end, and a fixed row lies before the first and after the last. */
typedef struct {
    loop_job loop;
    float *from, *to;
    uint64_t steps;
} grid;

static bench_sample *current;
static int64_t gap_ns, in_loops_ns;

__attribute__((noinline)) static void relax(void *ctx, size_t lo, size_t hi)
{
    const grid *self = ctx;
    const float *above = self->from, *row = above + WIDTH, *below = row + WIDTH;
    const float *left = row - 1, *right = row + 1;
    float *restrict out = self->to + WIDTH;
    for (size_t i = lo; i < hi; i++)
        out[i] = (above[i] + below[i] + left[i] + right[i]) / 4;
}

static size_t bytes_of(const grid *self)
{
    return (self->loop.count + 2 * (size_t)WIDTH) * sizeof(float);
}

static void grid_open(grid *self, team members, size_t rows)
{
    *self = (grid){{members, rows * WIDTH, relax, self}};
    self->from = bench_need("memory", aligned_alloc(64, bytes_of(self)));
    self->to = bench_need("memory", aligned_alloc(64, bytes_of(self)));
    for (size_t i = 0; i < bytes_of(self) / sizeof(float); i++)
        self->from[i] = self->to[i] = (float)(1 + bench_hash(i) % 100);
}

static void grid_close(grid *self)
{
    free(self->from);
    free(self->to);
}

static void step(grid *self, bench_fn schedule)
{
    schedule(&self->loop);
    float *written = self->to;
    self->to = self->from;
    self->from = written;
    self->steps++;
}

static void cycle(grid *self)
{
    int64_t began = bench_now();
    step(self, current->job);
    int64_t ended = bench_now();
    in_loops_ns += ended - began;
    if (gap_ns > 0)
        bench_spin_until(ended + gap_ns);
}

static void simulate(void *self)
{
    for (int64_t warm = bench_now() + (int64_t)bench_scaled(current, WARM_UP_NS);
         bench_now() < warm;)
        cycle(self);
    while (bench_repeat(current)) {
        if (current->repeats == 1)
            in_loops_ns = 0;
        cycle(self);
    }
}

static void measure(bench_sample *sample, const char *variant)
{
    char *gap;
    size_t rows = bench_scaled(sample, strtoul(variant, &gap, 10));
    gap_ns = strtol(gap, nullptr, 10) * BENCH_US;
    current = sample;
    grid raced, serial;
    grid_open(&raced, team_open(sample), rows);
    team_run(simulate, &raced);
    team_close(sample, raced.loop.members);
    sample->values[0] = bench_ns_per(sample, BENCH_US);
    sample->values[1] = (double)in_loops_ns / (double)sample->repeats / BENCH_US;
    sample->values[2] = bench_cpu_percent(sample);

    grid_open(&serial, (team){}, rows);
    while (serial.steps < raced.steps)
        step(&serial, loop_serial);
    bench_expect("the grid being the serial run's",
                 memcmp(raced.from, serial.from, bytes_of(&raced)) == 0, true);
    grid_close(&serial);
    grid_close(&raced);
}

static void run_gapped(bench_sample *sample)
{
    measure(sample, (const char *[]){GAPPED}[sample->variant]);
}

static void run_alone(bench_sample *sample)
{
    measure(sample, (const char *[]){ALONE}[sample->variant]);
}

static void measure_crowded(bench_sample *sample)
{
    measure(sample, (const char *[]){CROWDED}[sample->variant]);
}

static void run_crowded(bench_sample *sample)
{
    bench_beside_neighbours(measure_crowded, sample);
}

/* clang-format off */
BENCH_WORKLOAD(gaps,
    .name = "loop-gaps",
    .family = "loops",
    .summary = "a stencil over so many rows of 256 floats, then so much serial work",
    .variants = {GAPPED},
    .threads = {2},
    .metrics = {{"cycle", "us"}, {"loop", "us"}, {"CPU", "% of one"}},
    .targets = {{BENCH_RATIO, 1.15, .metric = "cycle", .variant = "64+0us"},
                {BENCH_RATIO, 1, .metric = "cycle", .variant = "256+0us"},
                {BENCH_RATIO, 0.97, .metric = "cycle"},
                {BENCH_RATIO, 1 / 1.2, "serial", .metric = "loop", .variant = "64+2000us"},
                {BENCH_RATIO, 1 / 1.2, "serial", .metric = "loop", .variant = "1024+2000us"},
                {BENCH_RATIO, 1 / 0.6, "pthreadpool", .metric = "CPU", .variant = "64+2000us"},
                {BENCH_RATIO, 1 / 0.6, "pthreadpool", .metric = "CPU", .variant = "1024+2000us"}},
    .entries = {EVEN_LOOP_ENTRIES(run_gapped)})

BENCH_WORKLOAD(alone,
    .name = "loop-alone",
    .family = "loops",
    .summary = "the stencil of loop-gaps on a pool of one thread",
    .variants = {ALONE},
    .threads = {1},
    .metrics = {{"cycle", "us"}},
    .targets = {{BENCH_RATIO, 1 / 1.03, "serial"}},
    .entries = {EVEN_LOOP_ENTRIES(run_alone)})

BENCH_WORKLOAD(crowded,
    .name = "loop-neighbour",
    .family = "loops",
    .summary = "the stencil of loop-gaps, while other processes want half the CPUs",
    .variants = {CROWDED},
    .threads = {BENCH_ALL_CPUS},
    .metrics = {{"cycle", "us"}, {"loop", "us"}, {"CPU", "% of one"}},
    .targets = {{BENCH_RATIO, 1, "tbb", .metric = "cycle"}},
    .entries = {EVEN_LOOP_ENTRIES(run_crowded)})
/* clang-format on */
