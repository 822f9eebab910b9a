/* Heat spreading over a grid: many short parallel steps, each waiting for the one before. */
#include "support/forking.h"
#include "support/work.h"

enum { SIDE = 258, BAND = 8, BANDS = (SIDE - 2) / BAND, USUAL_STEPS = 500 };

typedef struct {
    float cells[SIDE][SIDE];
} grid;

static grid first, expected, buffers[2];
static grid *from, *to;
static size_t steps;

static void relax_band(size_t band)
{
    for (size_t y = 1 + band * BAND; y <= (band + 1) * BAND; y++) {
        const float *above = from->cells[y - 1], *row = from->cells[y], *below = from->cells[y + 1];
        float *restrict out = to->cells[y];
        for (size_t x = 1; x < SIDE - 1; x++)
            out[x] = (above[x] + below[x] + row[x - 1] + row[x + 1]) / 4;
    }
}

static void simulate(void (*for_each)(size_t count, void (*leaf)(size_t)))
{
    from = &first;
    for (size_t step = 0; step < steps; step++) {
        to = &buffers[step % 2];
        for_each(BANDS, relax_band);
        from = to;
    }
}

static void in_order(size_t count, void (*leaf)(size_t))
{
    for (size_t i = 0; i < count; i++)
        leaf(i);
}

static void by_join(void *unused)
{
    (void)unused;
    simulate(bench_split);
}

static void check(void *unused)
{
    (void)unused;
    uint64_t differing = 0;
    for (size_t y = 0; y < SIDE; y++)
        for (size_t x = 0; x < SIDE; x++)
            differing += to->cells[y][x] != expected.cells[y][x];
    bench_expect("the number of cells unlike the serial run's", differing, 0);
}

static void run(bench_sample *sample)
{
    steps = bench_scaled(sample, USUAL_STEPS);
    for (size_t y = 0; y < SIDE; y++)
        for (size_t x = 0; x < SIDE; x++)
            first.cells[y][x] = (float)(1 + bench_hash(y * SIDE + x) % 100);
    buffers[0] = buffers[1] = first;
    simulate(in_order);
    expected = *to;
    buffers[0] = buffers[1] = first;
    sample->values[0] = bench_time_forks(sample, (bench_fork_job){nullptr, check, (double)steps});
}

/* clang-format off */
BENCH_WORKLOAD(stencil,
    .name = "stencil",
    .family = "programs",
    .summary = "500 steps on a grid of 256 x 256, each forking 32 bands",
    .metrics = {{"time", "ns/step"}},
    .targets = {{BENCH_RATIO, 1 / 1.05}},
    .entries = {
        {"filch", run, by_join},
        BENCH_FORK_RIVALS(run, by_join, by_join),
        {"serial", run, by_join, .reference = true},
    })
/* clang-format on */
