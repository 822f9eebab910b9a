/** @file
 * Ordered pipelines. filch/loop.h has the rules common to all algorithms.
 *
 * The first stage makes items, and each item passes through the other stages in turn. A serial
 * stage takes one item at a time, in the order in which they were made; a parallel stage takes any
 * number at once.
 */
#ifndef FILCH_PIPELINE_H
#define FILCH_PIPELINE_H

#include <filch/base.h>

/** What the first stage returns, in place of making an item, when there are no more. */
#define FILCH_PIPELINE_END INT32_MAX

/** The highest `limit` of a pipeline. */
#define FILCH_PIPELINE_MAX_LIMIT 1048576

/** One stage. */
typedef struct {
    /** Works on `*item`, and may replace it; the first stage sets it, to any value. Returns 0, or
     * an error of its choice, which stops the pipeline. */
    int (*fn)(void *ctx, void **item);
    void *ctx;     /**< Passed to `fn` and `drop`. */
    bool parallel; /**< Default: serial and in order. The first stage must be serial. */
    /** When the pipeline stops early, cleans up each item that was due at this stage or that `fn`
     * failed on. Calls come one at a time, oldest item first, after all stages have returned.
     * It may be NULL, and the first stage's is never called. */
    void (*drop)(void *ctx, void *item);
} filch_stage;

/** Options of a pipeline. Zero in any field means its default. */
typedef struct {
    /** The most items in flight. Item `k + limit` is made only after item `k` has left the last
     * stage, so a ring of `limit` buffers is enough. Default: 4 times the pool's parallelism. */
    size_t limit;
    /** Stop when this group does. With a NULL pool, the pipeline runs in the group's pool. */
    filch_group *group;
    const char *name; /**< Shown in dumps and traces; not copied. */
} filch_pipeline_options;

/** Runs `count` stages until the first has ended and every item has left the last. `options` may be
 * NULL. Each item that was made either passes all stages or is dropped once.
 * @return 0; the first error of a stage; `-ECANCELED` or the group's error; `-EINVAL` for no
 * stages, a NULL `fn`, a parallel first stage, too high a `limit` or another pool's group;
 * `-ENOMEM`; `-ESHUTDOWN`. */
FILCH_API int filch_pipeline(filch_pool *pool, const filch_stage *stages, size_t count,
                             const filch_pipeline_options *options);

/** @cond */
FILCH_API int filch_pipeline_sized(filch_pool *pool, const filch_stage *stages, size_t count,
                                   const filch_pipeline_options *options, size_t stage_size,
                                   size_t options_size);
#define filch_pipeline(...)                                                                        \
    filch_pipeline_sized(__VA_ARGS__, sizeof(filch_stage), sizeof(filch_pipeline_options))
/** @endcond */

#endif
