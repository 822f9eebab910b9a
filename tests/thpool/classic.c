/* A program as users of C-Thread-Pool write it. It is also built against installed copies. */
#include "thpool.h"

#include <stdio.h>

enum { JOBS = 3000 };

static void square(void *number)
{
    long *value = number;
    *value *= *value;
}

static long sum_of_squares(int threads)
{
    static long numbers[JOBS];
    threadpool pool = thpool_init(threads);
    if (!pool)
        return -1;
    for (long i = 0; i < JOBS; i++) {
        numbers[i] = i % 10;
        thpool_add_work(pool, square, &numbers[i]);
    }
    thpool_wait(pool);

    /* These are dropped. */
    thpool_pause(pool);
    for (long i = 0; i < JOBS; i++)
        thpool_add_work(pool, square, &numbers[i]);
    thpool_destroy(pool);

    long sum = 0;
    for (long i = 0; i < JOBS; i++)
        sum += numbers[i];
    return sum;
}

int main(void)
{
    for (int threads = 1; threads <= 4; threads *= 2) {
        long sum = sum_of_squares(threads);
        if (sum != 285L * JOBS / 10) {
            printf("%d threads gave %ld\n", threads, sum);
            return 1;
        }
    }
    return 0;
}
