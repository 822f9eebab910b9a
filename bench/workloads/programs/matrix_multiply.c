/* Recursive matrix multiplication: halve the longest side, down to blocks that fit the cache. */
#include "support/forking.h"
#include "support/work.h"

#include <math.h>
#include <stdlib.h>

enum { BLOCK = 32, USUAL_SIDE = 512 };

/* c += a * b, over so many blocks of rows, of the inner dimension and of columns. */
typedef struct {
    const double *a, *b;
    double *c;
    size_t rows, inner, columns;
} product;

static size_t side;
static double *left_factor, *right_factor, *result;

static void multiply_block(const double *restrict a, const double *restrict b, double *restrict c)
{
    for (size_t i = 0; i < BLOCK; i++)
        for (size_t k = 0; k < BLOCK; k++)
            for (size_t j = 0; j < BLOCK; j++)
                c[i * side + j] += a[i * side + k] * b[k * side + j];
}

static void multiply(void *arg)
{
    const product *whole = arg;
    product first = *whole, second = *whole;
    if (whole->inner > whole->rows && whole->inner > whole->columns) {
        first.inner /= 2;
        second.inner -= first.inner;
        second.a += first.inner * BLOCK;
        second.b += first.inner * BLOCK * side;
        multiply(&first); /* both add to the same blocks of c */
        multiply(&second);
    } else if (whole->rows > whole->columns) {
        first.rows /= 2;
        second.rows -= first.rows;
        second.a += first.rows * BLOCK * side;
        second.c += first.rows * BLOCK * side;
        bench_forks->join(multiply, &first, multiply, &second);
    } else if (whole->columns > 1) {
        first.columns /= 2;
        second.columns -= first.columns;
        second.b += first.columns * BLOCK;
        second.c += first.columns * BLOCK;
        bench_forks->join(multiply, &first, multiply, &second);
    } else {
        multiply_block(whole->a, whole->b, whole->c);
    }
}

static void apply(const double *matrix, const double *vector, double *image)
{
    for (size_t i = 0; i < side; i++) {
        image[i] = 0;
        for (size_t j = 0; j < side; j++)
            image[i] += matrix[i * side + j] * vector[j];
    }
}

/* Freivalds' test, c v = a (b v), which is exact on small integers. Each repeat adds to c. */
static void check_product(uint64_t repeats)
{
    double *vectors = bench_alloc(4 * side, sizeof *vectors);
    double *v = vectors, *bv = v + side, *abv = bv + side, *cv = abv + side;
    for (size_t i = 0; i < side; i++)
        v[i] = (double)(1 + bench_hash(i) % 100);
    apply(right_factor, v, bv);
    apply(left_factor, bv, abv);
    apply(result, v, cv);
    for (size_t i = 0; i < side; i++)
        bench_expect("a row of the product", (uint64_t)cv[i], repeats * (uint64_t)abv[i]);
    free(vectors);
}

static uint64_t repeats_done;

static void count_repeat(void *unused)
{
    (void)unused;
    repeats_done++;
}

static void run(bench_sample *sample)
{
    size_t blocks = (size_t)fmax(2, round(cbrt(sample->scale) * USUAL_SIDE / BLOCK));
    side = blocks * BLOCK;
    double *all = bench_alloc(3 * side * side, sizeof *all);
    for (size_t i = 0; i < 3 * side * side; i++)
        all[i] = i < 2 * side * side ? (double)(bench_hash(i) % 10) : 0;
    left_factor = all;
    right_factor = left_factor + side * side;
    result = right_factor + side * side;

    product job = {left_factor, right_factor, result, blocks, blocks, blocks};
    sample->values[0] =
        bench_time_forks(sample, (bench_fork_job){&job, count_repeat, pow((double)blocks, 3)});
    check_product(repeats_done);
    free(all);
}

/* clang-format off */
BENCH_WORKLOAD(matrix_multiply,
    .name = "matrix-multiply",
    .family = "programs",
    .summary = "multiply matrices of 512 x 512, forking down to blocks of 32 x 32",
    .metrics = {{"time", "ns/block"}},
    .targets = {{BENCH_RATIO, 1 / 1.05}},
    .entries = {
        {"filch", run, multiply},
        BENCH_FORK_RIVALS(run, multiply, multiply),
        {"serial", run, multiply, .reference = true},
    })
/* clang-format on */
