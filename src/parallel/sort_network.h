/* Sorting networks: fixed lists of pairs to put in order, so that small sorts need no branch. */
#ifndef FILCH_PARALLEL_SORT_NETWORK_H
#define FILCH_PARALLEL_SORT_NETWORK_H

#include "parallel/sort.h"

enum {
    NETWORK_MAX_COUNT = 16,
    NETWORK_MAX_PAIRS = 63, /* in Batcher's network of that size */
    STABLE_NETWORK_MAX_COUNT = 8
};

typedef struct {
    uint8_t length;
    uint8_t pairs[2 * NETWORK_MAX_PAIRS];
} network;

/* Both tables are indexed by the number of elements. */
typedef struct {
    network fast[NETWORK_MAX_COUNT + 1];
    network stable[STABLE_NETWORK_MAX_COUNT + 1];
} network_tables;

const network_tables *networks(void);

static inline void network_run(const sorter *sort, const network *net, char *base)
{
    sort->kernels->exchange(base, net->pairs, net->length, &sort->order);
}

#endif
