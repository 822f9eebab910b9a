/* Draws the Mandelbrot set in bands of rows, one task each. Equal bands are far from equal work;
 * docs/inspecting.md finds that out from a trace.
 *
 * usage: imbalance [BANDS]
 */
#include <filch.h>

#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 800, HEIGHT = 600, MOST_STEPS = 500 };

struct band {
    int first_row, end_row;
    long inside;
    char name[32];
};

static bool is_inside(double real, double imaginary)
{
    double x = 0, y = 0;
    for (int step = 0; step < MOST_STEPS; step++) {
        double next_x = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next_x;
        if (x * x + y * y > 4)
            return false;
    }
    return true;
}

/* The upper half of the set; the lower is its mirror image. */
static void draw_band(void *arg)
{
    struct band *band = arg;
    long inside = 0;
    for (int row = band->first_row; row < band->end_row; row++)
        for (int column = 0; column < WIDTH; column++)
            inside += is_inside(-2 + 2.5 * column / (double)WIDTH,
                                1.875 * (HEIGHT - row) / (double)HEIGHT);
    band->inside = inside;
}

static void check(int error)
{
    if (error) {
        fprintf(stderr, "imbalance: %s\n", filch_strerror(error));
        exit(1);
    }
}

int main(int argc, char **argv)
{
    static struct band bands[HEIGHT];
    char *rest = "";
    long count = argc > 1 ? strtol(argv[1], &rest, 10) : 4;
    if (argc > 2 || *rest || count < 1 || count > HEIGHT) {
        fprintf(stderr, "usage: imbalance [BANDS], with from 1 to %d bands\n", HEIGHT);
        return 2;
    }

    filch_pool *pool;
    check(filch_pool_create(&pool, &(filch_config){.name = "fractal"}));
    for (int i = 0; i < count; i++) {
        struct band *band = &bands[i];
        band->first_row = (int)(i * (long)HEIGHT / count);
        band->end_row = (int)((i + 1) * (long)HEIGHT / count);
        snprintf(band->name, sizeof band->name, "rows %d-%d", band->first_row, band->end_row - 1);
        check(filch_submit_with(pool, draw_band, band, &(filch_task_options){.name = band->name}));
    }
    check(filch_pool_destroy(pool));

    long inside = 0;
    for (int i = 0; i < count; i++)
        inside += bands[i].inside;
    printf("%ld of %d points are inside\n", inside, WIDTH * HEIGHT);
    return 0;
}
