/* Rows that time one thing beside a growing amount of something unrelated. Each is run with a
 * little of that, with much, and with ten times as much; the three should cost the same.
 */
#ifndef BENCH_PROPORTION_H
#define BENCH_PROPORTION_H

#include "bench.h"

#include <filch.h>

/* How much unrelated work this sample has. */
size_t proportion_size(const bench_sample *sample, size_t few, size_t many);

/* A pool of the sample's thread count, and otherwise of this configuration. */
filch_pool *proportion_pool(const bench_sample *sample, filch_config config);

/* clang-format off */
#define PROPORTION_ROW(run, few, many, tenfold)                                                    \
    .family = "proportion",                                                                        \
    .threads = {2},                                                                                \
    .entries = {                                                                                   \
        {"filch-few", run, .note = (few)},                                                         \
        {"filch", run, .note = (many)},                                                            \
        {"filch-tenfold", run, .note = (tenfold)},                                                 \
    }

/* Larger data misses more caches, so flat means within half as much again. */
#define PROPORTION_FLAT                                                                            \
    {BENCH_RATIO, 1 / 1.5, "filch-few", .subject = "filch"},                                       \
    {BENCH_RATIO, 1 / 1.5, "filch-few", .subject = "filch-tenfold"}
/* clang-format on */

#endif
