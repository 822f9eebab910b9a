/* Adapters that run a library's parallel work on a filch pool. See docs/libraries.md. */
#ifndef ADAPTERS_H
#define ADAPTERS_H

#include <filch.h>

/* Makes later FFTW plans run on the pool, which may be NULL. False if FFTW refuses. */
bool fftw_use_filch(filch_pool *pool);

/* A JxlParallelRunner, whose opaque pointer is a pool or NULL. */
int jxl_run_on_filch(void *pool, void *codec, int (*init)(void *codec, size_t threads),
                     void (*run)(void *codec, uint32_t item, size_t thread), uint32_t begin,
                     uint32_t end);

#endif
