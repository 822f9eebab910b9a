#include "pool/config.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/sized.h"
#include "policy/crowd.h"
#include "policy/spin.h"
#include "policy/threads.h"

enum {
    DEFAULT_MAX_WORKERS = 32,
    DEFAULT_WORKERS_PER_CPU = 4,
    DEFAULT_IDLE_TIMEOUT_MS = 10000,
    SMALLEST_STACK = 64 << 10 /* also a whole number of pages everywhere */
};

#define LARGEST_STACK (SIZE_MAX > UINT32_MAX ? UINT64_C(64) << 30 : UINT64_C(1) << 30)

static unsigned larger(unsigned a, unsigned b)
{
    return a > b ? a : b;
}

static unsigned smaller(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

/* Leaves `*workers` alone if the variable is unset or blank. */
static bool read_workers_variable(unsigned *workers)
{
    static const char blanks[] = " \t\r\n";
    const char *text = getenv("FILCH_WORKERS");
    if (!text || !text[strspn(text, blanks)])
        return true;
    char *rest;
    int saved = errno;
    long long number = strtoll(text, &rest, 10);
    errno = saved;
    *workers = (unsigned)number;
    return number >= 1 && number <= FILCH_MAX_WORKERS && !rest[strspn(rest, blanks)];
}

int settings_read(struct settings *settings, const filch_config *given, size_t size)
{
    filch_config *config = &settings->config;
    settings->workers_variable = 0;
    if (!sized_read(config, sizeof *config, given, size))
        return -EINVAL;
    snprintf(settings->name, sizeof settings->name, "%s", config->name ? config->name : "filch");
    config->name = nullptr;

    if (!config->idle_timeout_ms)
        config->idle_timeout_ms = DEFAULT_IDLE_TIMEOUT_MS;
    if (!config->stack_size)
        config->stack_size = default_stack_size(address_space_left());
    if (config->stack_size < SMALLEST_STACK || config->stack_size > LARGEST_STACK)
        return -EINVAL;
    config->stack_size += -config->stack_size % SMALLEST_STACK;

    if (!config->allocator.allocate != !config->allocator.release ||
        config->parallelism > FILCH_MAX_WORKERS)
        return -EINVAL;
    return config->parallelism || read_workers_variable(&settings->workers_variable) ? 0 : -EINVAL;
}

int settings_bounds(const struct settings *settings, unsigned cpus, struct bounds *bounds)
{
    unsigned min_workers = settings->config.min_workers, max_workers = settings->config.max_workers;
    unsigned parallelism = settings->config.parallelism;
    cpus = smaller(cpus, FILCH_MAX_WORKERS);
    if (!parallelism)
        parallelism =
            larger(settings->workers_variable ? settings->workers_variable : cpus, min_workers);
    if (!max_workers) {
        unsigned usual = larger(DEFAULT_MAX_WORKERS, DEFAULT_WORKERS_PER_CPU * cpus);
        max_workers = larger(smaller(usual, FILCH_MAX_WORKERS), larger(min_workers, parallelism));
    }
    if (min_workers > max_workers || max_workers > FILCH_MAX_WORKERS)
        return -EINVAL;
    *bounds = (struct bounds){min_workers, max_workers, smaller(parallelism, max_workers)};
    return 0;
}

int64_t settings_spin_ns(const struct settings *settings, unsigned cpus)
{
    int64_t asked = settings->config.spin_ns;
    if (!asked)
        return spin_learnt(spin_for_cpus(SLEEP_COST, cpus));
    return asked < 0 ? 0 : time_min(asked, 60LL * SECOND);
}
