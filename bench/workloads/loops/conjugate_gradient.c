/* Conjugate gradient on Poisson's equation in a square: three loops over the rows per iteration,
 * with serial sums between them. The gap stands for a serial preconditioner or a halo exchange.
 */
#include "loops.h"

#include "support/system.h"
#include "support/work.h"

#include <stdlib.h>

enum { USUAL_ITERATIONS = 40 };

/* Each is the side of the square, and the gap in microseconds. */
#define PROBLEMS "96+0us", "96+50us", "256+200us"

/* The vectors have a border of zeros. Dot products are summed row by row, so that every schedule
 * gives the same bits. */
typedef struct {
    team members;
    bench_fn schedule;
    size_t side, iterations;
    int64_t gap_ns;
    double *x, *residual, *direction, *product, *row_sums;
    double factor;
} solver;

static size_t cells_of(const solver *self)
{
    return (self->side + 2) * (self->side + 2);
}

static size_t row_start(const solver *self, size_t row)
{
    return (row + 1) * (self->side + 2) + 1;
}

static void multiply(void *ctx, size_t lo, size_t hi)
{
    const solver self = *(const solver *)ctx;
    const double *d = self.direction;
    size_t pitch = self.side + 2;
    for (size_t row = lo; row < hi; row++) {
        double sum = 0;
        for (size_t i = row_start(&self, row), end = i + self.side; i < end; i++) {
            self.product[i] = 4 * d[i] - d[i - 1] - d[i + 1] - d[i - pitch] - d[i + pitch];
            sum += self.product[i] * d[i];
        }
        self.row_sums[row] = sum;
    }
}

static void descend(void *ctx, size_t lo, size_t hi)
{
    const solver self = *(const solver *)ctx;
    for (size_t row = lo; row < hi; row++) {
        double sum = 0;
        for (size_t i = row_start(&self, row), end = i + self.side; i < end; i++) {
            self.x[i] += self.factor * self.direction[i];
            self.residual[i] -= self.factor * self.product[i];
            sum += self.residual[i] * self.residual[i];
        }
        self.row_sums[row] = sum;
    }
}

static void turn(void *ctx, size_t lo, size_t hi)
{
    const solver self = *(const solver *)ctx;
    for (size_t i = row_start(&self, lo), end = row_start(&self, hi); i < end; i++)
        self.direction[i] = self.residual[i] + self.factor * self.direction[i];
}

/* Starts from x = 0, where the residual is the right-hand side. */
static void restart(void *ctx, size_t lo, size_t hi)
{
    const solver self = *(const solver *)ctx;
    for (size_t row = lo; row < hi; row++) {
        for (size_t i = row_start(&self, row), end = i + self.side; i < end; i++) {
            self.x[i] = 0;
            self.residual[i] = self.direction[i] = bench_hash(i) % 2 ? 1 : -1;
        }
        self.row_sums[row] = (double)self.side;
    }
}

static void for_rows(solver *self, void (*body)(void *ctx, size_t lo, size_t hi))
{
    self->schedule(&(loop_job){self->members, self->side, body, self});
}

static double sum_rows(solver *self, void (*body)(void *ctx, size_t lo, size_t hi))
{
    for_rows(self, body);
    double sum = 0;
    for (size_t row = 0; row < self->side; row++)
        sum += self->row_sums[row];
    return sum;
}

static void solve(void *arg)
{
    solver *self = arg;
    double norm = sum_rows(self, restart);
    for (size_t i = 0; i < self->iterations; i++) {
        self->factor = norm / sum_rows(self, multiply);
        double next_norm = sum_rows(self, descend);
        if (self->gap_ns > 0)
            bench_spin_until(bench_now() + self->gap_ns);
        self->factor = next_norm / norm;
        norm = next_norm;
        for_rows(self, turn);
    }
}

static void run(bench_sample *sample)
{
    char *gap;
    solver self = {.schedule = loop_serial, .iterations = bench_scaled(sample, USUAL_ITERATIONS)};
    self.side = strtoul((const char *[]){PROBLEMS}[sample->variant], &gap, 10);
    size_t cells = cells_of(&self);
    double *expected = bench_alloc(5 * cells + self.side, sizeof *expected);
    self.x = expected;
    self.residual = expected + 2 * cells;
    self.direction = expected + 3 * cells;
    self.product = expected + 4 * cells;
    self.row_sums = expected + 5 * cells;
    solve(&self);

    self.x = expected + cells;
    self.members = team_open(sample);
    self.schedule = sample->job;
    self.gap_ns = strtol(gap, nullptr, 10) * BENCH_US;
    sample->values[0] = team_time(sample, solve, &self) / (double)self.iterations / BENCH_US;
    sample->values[1] = bench_cpu_percent(sample);
    team_close(sample, self.members);
    for (size_t i = 0; i < cells; i++)
        bench_expect("a value being the serial run's", self.x[i] == expected[i], true);
    free(expected);
}

/* clang-format off */
BENCH_WORKLOAD(conjugate_gradient,
    .name = "conjugate-gradient",
    .family = "loops",
    .summary = "three loops an iteration on a square of this side, and so much serial work",
    .variants = {PROBLEMS},
    .threads = {2},
    .metrics = {{"iteration", "us"}, {"CPU", "% of one"}},
    .targets = {{BENCH_RATIO, 1, .metric = "iteration", .variant = "96+0us"},
                {BENCH_RATIO, 0.97, .metric = "iteration"}},
    .entries = {EVEN_LOOP_ENTRIES(run)})
/* clang-format on */
