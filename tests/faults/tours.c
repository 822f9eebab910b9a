#include "tours.h"

struct plan plan_tour(int shape)
{
    /* Without the counting allocator, memory is mapped as well. */
    const filch_config shapes[POOL_SHAPES] = {
        {.max_workers = 4, .parallelism = 2, .allocator = counting_allocator},
        {.max_workers = 1, .allocator = counting_allocator},
        {.min_workers = 3, .max_workers = 6, .parallelism = 3, .queue_limit = 4},
        {.max_workers = 8, .parallelism = 8, .idle_timeout_ms = 1}};
    return (struct plan){.seed = (uint64_t)shape,
                         .pools = 1,
                         .clients = 1,
                         .configs = {shapes[shape]},
                         .fuel = 16,
                         .flood_bits = 12,
                         .tours = true};
}

struct totals play(const struct plan *plan)
{
    struct totals totals = {};
    watchdog_start(30);
    round_play(plan, &totals);
    watchdog_stop();
    return totals;
}
