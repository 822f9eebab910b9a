/* A correct program that exits with a pool alive, whose memory a leak checker must find in use. */
#include <filch.h>

#include <stdlib.h>

enum { TASKS = 20000 }; /* enough to retire small and large segments, and too few for a sweep */

static void do_nothing(void *unused)
{
    (void)unused;
}

/* Only the timer knows of its argument. */
static void start_distant_timer(void *unused)
{
    (void)unused;
    if (filch_timer_start(nullptr, nullptr, free, malloc(1), FILCH_FOREVER, 0))
        abort();
}

int main(void)
{
    if (filch_submit(nullptr, start_distant_timer, nullptr))
        return 1;
    for (int i = 0; i < TASKS; i++)
        if (filch_submit(nullptr, do_nothing, nullptr))
            return 1;
    filch_stats stats;
    do
        filch_pool_stats(nullptr, &stats);
    while (stats.tasks_run <= TASKS);
    return 0;
}
