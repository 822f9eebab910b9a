#include "bench.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *package;
    bench_library library;
} known_library;

/* The first match wins, so a longer name stands before its stem. */
static const known_library known[] = {
    {"filch", NULL, {&bench_filch_pool, &bench_filch_forks}},
    {"serial", NULL, {NULL, &bench_serial_forks}},
    {"futex", NULL, {&bench_futex_pool, NULL}},
    {"mutex-managed", NULL, {&bench_managed_pool, NULL}},
    {"mutex", NULL, {&bench_mutex_pool, &bench_mutex_forks}},
    {"glib-shared", "libglib2.0-dev", {BENCH_IF_GLIB(&bench_glib_shared_pool), NULL}},
    {"glib", "libglib2.0-dev", {BENCH_IF_GLIB(&bench_glib_pool), NULL}},
    {"libuv", "libuv1-dev", {BENCH_IF_LIBUV(&bench_libuv_pool), NULL}},
    {"openmp", "libomp-dev", {NULL, BENCH_IF_OPENMP(&bench_openmp_forks)}},
    {"tbb", "libtbb-dev", {BENCH_IF_TBB(&bench_tbb_pool), BENCH_IF_TBB(&bench_tbb_forks)}},
    {"rayon",
     "cargo librust-rayon-dev",
     {BENCH_IF_RAYON(&bench_rayon_pool), BENCH_IF_RAYON(&bench_rayon_forks)}},
    {"pthreadpool", "libpthreadpool-dev", {NULL, NULL}},
    {"pigz", "pigz", {NULL, NULL}},
};

static const known_library *find(const char *contestant)
{
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        size_t length = strlen(known[i].name);
        if (strncmp(contestant, known[i].name, length) == 0 &&
            (contestant[length] == '\0' || contestant[length] == '-'))
            return &known[i];
    }
    return NULL;
}

const bench_library *bench_library_of(const char *contestant)
{
    const known_library *found = find(contestant);
    return found ? &found->library : NULL;
}

const char *bench_package_of(const char *contestant)
{
    const known_library *found = find(contestant);
    return found ? found->package : NULL;
}
