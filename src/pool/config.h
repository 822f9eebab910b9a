/* From what the caller asked for to what the pool uses. */
#ifndef FILCH_POOL_CONFIG_H
#define FILCH_POOL_CONFIG_H

#include <filch/pool.h>

struct bounds {
    unsigned min_workers, max_workers, parallelism;
};

struct settings {
    /* With defaults filled in, except that the worker counts are as given, FILCH_WORKERS included.
     */
    filch_config config;
    char name[11];
    unsigned cpus;
    bool parallelism_is_default;
};

/* Both return 0 or -EINVAL. */
int settings_read(struct settings *settings, const filch_config *given, size_t size);
int settings_bounds(const struct settings *settings, unsigned min_workers, unsigned max_workers,
                    struct bounds *bounds);

#endif
