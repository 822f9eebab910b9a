/* Reading an algorithm's options, and what else they all use. */
#ifndef FILCH_PARALLEL_OPTIONS_H
#define FILCH_PARALLEL_OPTIONS_H

#include "api/algorithm.h"
#include "base/sized.h"
#include "base/sizes.h"
#include "platform/annotate.h"

static inline int read_options(void *ours, size_t our_size, const void *theirs, size_t their_size)
{
    return sized_read(ours, our_size, theirs, their_size) ? 0 : -EINVAL;
}

/* From the options of a loop, reduce, scan or sort, and its callback. */
#define OPTIONS_OF(chosen, callback)                                                               \
    ((struct algorithm_options){(chosen).group, (chosen).cancellable, (chosen).name,               \
                                (uintptr_t)(callback)})

#endif
