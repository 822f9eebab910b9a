#include "loops.h"

#include "support/work.h"

#include <stdlib.h>

static void advance(void *ctx, size_t lo, size_t hi)
{
    uint64_t *cells = ctx;
    for (size_t i = lo; i < hi; i++)
        cells[i] = bench_hash(cells[i]);
}

void counted_open(counted_array *array, team members, size_t count)
{
    uint64_t *cells = bench_alloc(count, sizeof *cells);
    *array = (counted_array){{members, count, advance, cells}, cells};
}

void counted_pass(counted_array *array, bench_fn schedule)
{
    schedule(&array->loop);
    array->passes++;
}

void counted_close(counted_array *array)
{
    uint64_t expected = 0;
    for (uint64_t pass = 0; pass < array->passes; pass++)
        expected = bench_hash(expected);
    for (size_t i = 0; i < array->loop.count; i++)
        bench_expect("a cell of the array", array->cells[i], expected);
    free(array->cells);
}
