/* Solves Poisson's equation on a square grid by the method of conjugate gradients.
 *
 *     conjugate_gradient [SIDE]
 *
 * Each step feeds two dot products back into the next, so a last bit that differed would grow into
 * different output. filch_reduce gives the same bits on any number of threads: try FILCH_WORKERS=1.
 */
#include <filch.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { USUAL_SIDE = 256, MAX_SIDE = 10000 };

#define TOLERANCE 1e-10

/* The vectors are grids with a border of zeros. */
typedef struct {
    size_t width, cells;
    double *solution, *residual, *direction, *product;
    double step, turn;
} solver;

typedef struct {
    const double *a, *b;
} vector_pair;

static void check(int error)
{
    if (error) {
        fprintf(stderr, "conjugate_gradient: %s\n", filch_strerror(error));
        exit(1);
    }
}

static void add_products(void *ctx, void *value, size_t lo, size_t hi)
{
    const vector_pair *pair = ctx;
    double sum = *(double *)value;
    for (size_t i = lo; i < hi; i++)
        sum += pair->a[i] * pair->b[i];
    *(double *)value = sum;
}

static void add(void *ctx, void *left, const void *right)
{
    (void)ctx;
    *(double *)left += *(const double *)right;
}

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    check(
        filch_reduce(nullptr, 0, count, &sum, sizeof sum, add_products, add, &(vector_pair){a, b}));
    return sum;
}

static void apply_laplacian(void *ctx, size_t top, size_t bottom, size_t left, size_t right)
{
    const solver *cg = ctx;
    const double *in = cg->direction;
    for (size_t row = top; row < bottom; row++)
        for (size_t i = row * cg->width + left; i < row * cg->width + right; i++)
            cg->product[i] =
                4 * in[i] - in[i - 1] - in[i + 1] - in[i - cg->width] - in[i + cg->width];
}

static void advance(void *ctx, size_t lo, size_t hi)
{
    const solver cg = *(const solver *)ctx;
    for (size_t i = lo; i < hi; i++) {
        cg.solution[i] += cg.step * cg.direction[i];
        cg.residual[i] -= cg.step * cg.product[i];
    }
}

static void redirect(void *ctx, size_t lo, size_t hi)
{
    const solver cg = *(const solver *)ctx;
    for (size_t i = lo; i < hi; i++)
        cg.direction[i] = cg.residual[i] + cg.turn * cg.direction[i];
}

/* Returns the number of steps. */
static size_t solve(solver *cg)
{
    size_t steps = 0;
    double error = dot(cg->residual, cg->residual, cg->cells);
    for (double goal = error * TOLERANCE * TOLERANCE; error > goal; steps++) {
        check(filch_for(nullptr, 0, cg->cells, redirect, cg));
        check(filch_for_2d(nullptr, 1, cg->width - 1, 1, cg->width - 1, apply_laplacian, cg));
        cg->step = error / dot(cg->direction, cg->product, cg->cells);
        check(filch_for(nullptr, 0, cg->cells, advance, cg));
        double last_error = error;
        error = dot(cg->residual, cg->residual, cg->cells);
        cg->turn = error / last_error;
    }
    return steps;
}

int main(int argc, char **argv)
{
    char *rest = "";
    size_t side = argc > 1 ? strtoul(argv[1], &rest, 10) : USUAL_SIDE;
    if (argc > 2 || *rest != '\0' || side < 1 || side > MAX_SIDE) {
        fprintf(stderr, "usage: conjugate_gradient [SIDE], from 1 to %d\n", MAX_SIDE);
        return 2;
    }
    size_t width = side + 2, cells = width * width;
    double *memory = calloc(4 * cells, sizeof *memory);
    check(memory ? 0 : -ENOMEM);
    solver cg = {width, cells, memory, memory + cells, memory + 2 * cells, memory + 3 * cells,
                 0,     0};

    /* A unit square under an even load. */
    for (size_t row = 1; row <= side; row++)
        for (size_t column = 1; column <= side; column++)
            cg.residual[row * width + column] = 1 / (double)((side + 1) * (side + 1));
    size_t steps = solve(&cg);

    printf("steps: %zu\ncentre: %.17g\nnorm: %a\n", steps, cg.solution[width / 2 * (width + 1)],
           sqrt(dot(cg.solution, cg.solution, cells)));
    free(memory);
    return 0;
}
