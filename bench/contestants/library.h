/* The two shapes that contestants share, so that a workload is written once for all of them.
 *
 * Each operation costs everyone the same indirect call. Where that would show, as in fib, the
 * workload has native entries instead.
 */
#ifndef BENCH_LIBRARY_H
#define BENCH_LIBRARY_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*bench_fn)(void *arg);

typedef struct {
    bench_fn task; /* one function per pool, since GThreadPool needs no allocation that way */
    unsigned threads;
    unsigned max_threads; /* for pools that can grow; 0 leaves the library's default */
} bench_pool_config;

/* Tasks submitted from outside. Few pools can wait for theirs: see support/tally.h. */
typedef struct {
    void *(*create)(const bench_pool_config *config);
    void (*submit)(void *pool, void *arg);
    void (*destroy)(void *pool);
    /* These may be NULL. */
    void (*submit_batch)(void *pool, void *const *args, size_t count);
    void (*leave)(void *pool); /* each thread that submitted calls this when it has finished */
    void (*blocking_begin)(void);
    void (*blocking_end)(void);
} bench_pool_ops;

/* Fork-join. `join` and `each` are called under `run`, and return when all their calls have. */
typedef struct {
    void *(*create)(unsigned threads);
    void (*run)(void *pool, bench_fn fn, void *arg);
    void (*join)(bench_fn a, void *a_arg, bench_fn b, void *b_arg);
    void (*destroy)(void *pool);
    /* Rivals only: filch and serial code have loops of their own. */
    void (*each)(bench_fn fn, void *items, size_t item_size, size_t count);
} bench_fork_ops;

typedef struct {
    const bench_pool_ops *pool;
    const bench_fork_ops *forks;
} bench_library;

extern const bench_pool_ops bench_filch_pool, bench_mutex_pool, bench_managed_pool,
    bench_futex_pool, bench_glib_pool, bench_glib_shared_pool, bench_libuv_pool, bench_tbb_pool,
    bench_rayon_pool;
extern const bench_fork_ops bench_filch_forks, bench_serial_forks, bench_mutex_forks,
    bench_openmp_forks, bench_tbb_forks, bench_rayon_forks;

/* The library that a contestant such as "tbb" or "tbb-affinity" runs on, or NULL. */
const bench_library *bench_library_of(const char *contestant);

/* The Debian package that brings a contestant, or NULL. */
const char *bench_package_of(const char *contestant);

#ifdef __cplusplus
}
#endif

#endif
