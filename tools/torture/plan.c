/* What a seed stands for. */
#include <inttypes.h>
#include <limits.h>

#include "round.h"

static filch_config random_config(dice *d, unsigned most_workers)
{
    static const int64_t spins[] = {0, 0, -1, 500, 50000};
    filch_config config = {.name = "torture"};
    config.max_workers = magnitude(d, one_in(d, 16) ? 9 : 3) + one_in(d, 2);
    if (config.max_workers > most_workers)
        config.max_workers = most_workers;
    config.parallelism = one_in(d, 2) ? config.max_workers : 1 + below(d, config.max_workers);
    config.min_workers = one_in(d, 2) ? 0 : below(d, config.parallelism + 1);
    config.idle_timeout_ms = one_in(d, 2);
    config.queue_limit = one_in(d, 5) ? magnitude(d, 8) : 0;
    config.stack_size = one_in(d, 4) ? 0 : 1 << 20;
    config.fifo = one_in(d, 6);
    config.pin_workers = one_in(d, 16);
    config.spin_ns = spins[below(d, COUNT_OF(spins))];
    if (one_in(d, 2))
        config.allocator = counting_allocator;
    if (one_in(d, 4) && most_workers == MOST_WORKERS)
        config.max_workers = 0;
    return config;
}

static struct fault_plan random_faults(dice *d)
{
    struct fault_plan plan = {.first = magnitude(d, 7) - 1};
    plan.count = one_in(d, 2) ? magnitude(d, 4) : LONG_MAX;
    plan.odds = plan.count == LONG_MAX ? 1 + magnitude(d, 4) : 1;
    return plan;
}

struct plan plan_from_seed(uint64_t seed, unsigned most_workers)
{
    dice d = {scramble(seed)};
    struct plan plan = {.seed = seed, .delays = true};
    plan.pools = one_in(&d, 2) ? 1 : 1 + below(&d, MOST_POOLS);
    plan.clients = magnitude(&d, 2);
    for (unsigned i = 0; i < plan.pools; i++)
        plan.configs[i] = random_config(&d, most_workers);
    plan.fuel = 4 * (int)magnitude(&d, 8);
    plan.flood_bits = 9;
    plan.ending = one_in(&d, 2) ? ENDS_QUIETLY : one_in(&d, 2) ? ENDS_DRAINING : ENDS_DISCARDING;

    if (one_in(&d, 16))
        plan.flood_bits = MOST_FLOOD_BITS;
    if (one_in(&d, 4))
        plan.faults[FAULT_WAKEUP] = (struct fault_plan){0, LONG_MAX, 1 + magnitude(&d, 3)};
    plan.runs_short = one_in(&d, 5);
    for (enum fault fault = 0; plan.runs_short && fault < FAULT_WAKEUP; fault++)
        if (one_in(&d, 2))
            plan.faults[fault] = random_faults(&d);
    plan.probes = plan.ending == ENDS_QUIETLY && !plan.runs_short && one_in(&d, 8);
    return plan;
}

void plan_print(const struct plan *plan, FILE *out)
{
    static const char *const endings[] = {"quietly", "draining", "discarding"};
    static const char *const faults[] = {"allocations", "mappings", "threads", "barriers",
                                         "sleeps"};
    fprintf(out, "seed %" PRIu64 ": %u clients with fuel %d, ending %s\n", plan->seed,
            plan->clients, plan->fuel, endings[plan->ending]);
    for (unsigned i = 0; i < plan->pools; i++) {
        const filch_config *config = &plan->configs[i];
        fprintf(out, "  pool %u: %u to %u workers, parallelism %u, queue limit %zu%s\n", i,
                config->min_workers, config->max_workers, config->parallelism, config->queue_limit,
                config->fifo ? ", fifo" : "");
    }
    for (enum fault fault = 0; fault < FAULTS; fault++)
        if (plan->faults[fault].count)
            fprintf(out, "  failing %s: one in %u of the %ld from number %ld on\n", faults[fault],
                    plan->faults[fault].odds, plan->faults[fault].count, plan->faults[fault].first);
}
