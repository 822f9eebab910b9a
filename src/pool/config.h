/* From what the program asked for to what the pool uses. */
#ifndef FILCH_POOL_CONFIG_H
#define FILCH_POOL_CONFIG_H

#include <filch/pool.h>

struct bounds {
    unsigned min_workers, max_workers, parallelism;
};

struct settings {
    /* With defaults filled in, except that the worker counts and the spin are as given. */
    filch_config config;
    char name[11];
    unsigned workers_variable; /* FILCH_WORKERS, if it is needed and set */
};

/* Both return 0 or -EINVAL. */
int settings_read(struct settings *settings, const filch_config *given, size_t size);
int settings_bounds(const struct settings *settings, unsigned cpus, struct bounds *bounds);

int64_t settings_spin_ns(const struct settings *settings, unsigned cpus);

#endif
