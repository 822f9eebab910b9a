#include "platform/topology.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "platform/kernel_files.h"

/* The number at the start of one of a cache's files; negative if there is none. */
static long first_number(const char *root, unsigned cpu, unsigned cache, const char *name)
{
    char path[PATH_MAX], text[32];
    snprintf(path, sizeof path, "%s/sys/devices/system/cpu/cpu%u/cache/index%u/%s", root, cpu,
             cache, name);
    kernel_file_read(path, text, sizeof text);
    char *rest;
    long number = strtol(text, &rest, 10);
    return rest != text ? number : -1;
}

unsigned topology_cache_leader(const char *root, unsigned cpu)
{
    unsigned last_cache = 0;
    long highest = 0, level;
    for (unsigned cache = 0; (level = first_number(root, cpu, cache, "level")) >= 0; cache++) {
        if (level > highest) {
            highest = level;
            last_cache = cache;
        }
    }
    /* The list, such as "8-15,72-79", is in ascending order. */
    long leader = first_number(root, cpu, last_cache, "shared_cpu_list");
    return leader > 0 ? (unsigned)leader : 0;
}
