#include "bench.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *package;
    bench_library library;
} known_library;

/* The first match wins, so a longer name stands before its stem. */
static const known_library known[] = {
    {"filch", nullptr, {&bench_filch_pool, &bench_filch_forks}},
    {"serial", nullptr, {nullptr, &bench_serial_forks}},
    {"futex", nullptr, {&bench_futex_pool, nullptr}},
    {"mutex-managed", nullptr, {&bench_managed_pool, nullptr}},
    {"mutex", nullptr, {&bench_mutex_pool, &bench_mutex_forks}},
    {"glib-shared", "libglib2.0-dev", {BENCH_IF_GLIB(&bench_glib_shared_pool), nullptr}},
    {"glib", "libglib2.0-dev", {BENCH_IF_GLIB(&bench_glib_pool), nullptr}},
    {"libuv", "libuv1-dev", {BENCH_IF_LIBUV(&bench_libuv_pool), nullptr}},
    {"openmp", "libomp-dev", {nullptr, BENCH_IF_OPENMP(&bench_openmp_forks)}},
    {"tbb", "libtbb-dev", {BENCH_IF_TBB(&bench_tbb_pool), BENCH_IF_TBB(&bench_tbb_forks)}},
    {"rayon",
     "cargo librust-rayon-dev",
     {BENCH_IF_RAYON(&bench_rayon_pool), BENCH_IF_RAYON(&bench_rayon_forks)}},
    {"pthreadpool", "libpthreadpool-dev", {nullptr, nullptr}},
    {"pigz", "pigz", {nullptr, nullptr}},
};

static const known_library *find(const char *contestant)
{
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        size_t length = strlen(known[i].name);
        if (strncmp(contestant, known[i].name, length) == 0 &&
            (contestant[length] == '\0' || contestant[length] == '-'))
            return &known[i];
    }
    return nullptr;
}

const bench_library *bench_library_of(const char *contestant)
{
    const known_library *found = find(contestant);
    return found ? &found->library : nullptr;
}

const char *bench_package_of(const char *contestant)
{
    const known_library *found = find(contestant);
    return found ? found->package : nullptr;
}
