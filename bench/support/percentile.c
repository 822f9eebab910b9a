#include "support/percentile.h"

#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double bench_percentile(double *values, size_t count, double percent)
{
    qsort(values, count, sizeof *values, ascending);
    double rank = (double)(count - 1) * percent / 100;
    size_t below = (size_t)rank;
    if (below + 1 >= count)
        return values[count - 1];
    return values[below] + (values[below + 1] - values[below]) * (rank - (double)below);
}
