#include "parallel/sort_network.h"

#include <pthread.h>

static network_tables tables;

static void add_pair(network *net, size_t a, size_t b)
{
    size_t at = 2 * (size_t)net->length++;
    net->pairs[at] = (uint8_t)a;
    net->pairs[at + 1] = (uint8_t)b;
}

/* Batcher's odd-even merge sort, without the pairs that reach past `count`. */
static void build_fast(network *net, size_t count)
{
    for (size_t run = 1; run < count; run *= 2)
        for (size_t gap = run; gap > 0; gap /= 2)
            for (size_t first = gap % run; first + gap < count; first += 2 * gap)
                for (size_t i = first; i < first + gap && i + gap < count; i++)
                    if (i / (2 * run) == (i + gap) / (2 * run))
                        add_pair(net, i, i + gap);
}

/* Odd-even transposition: only neighbours change places, so equal elements never pass. */
static void build_stable(network *net, size_t count)
{
    for (size_t round = 0; round < count; round++)
        for (size_t i = round % 2; i + 1 < count; i += 2)
            add_pair(net, i, i + 1);
}

static void build_tables(void)
{
    for (size_t count = 0; count <= NETWORK_MAX_COUNT; count++)
        build_fast(&tables.fast[count], count);
    for (size_t count = 0; count <= STABLE_NETWORK_MAX_COUNT; count++)
        build_stable(&tables.stable[count], count);
}

const network_tables *networks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_tables);
    return &tables;
}
