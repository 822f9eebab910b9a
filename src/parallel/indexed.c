/* filch_for_indexed: a loop over the indexes, each of which draws ranges until none is left. */
#include "parallel/options.h"

typedef struct {
    _Atomic(size_t) next;
    size_t end, parts;
    void (*body)(void *ctx, unsigned index, size_t lo, size_t hi);
    void *ctx;
} indexed_loop;

static void draw_ranges(void *ctx, size_t index, size_t unused)
{
    (void)unused;
    indexed_loop *loop = ctx;
    for (size_t lo = atomic_load_explicit(&loop->next, memory_order_relaxed); lo < loop->end;) {
        /* Ranges shrink towards the end, so that the threads finish together. */
        size_t hi = lo + divide_up(loop->end - lo, loop->parts);
        if (atomic_compare_exchange_weak_explicit(&loop->next, &lo, hi, memory_order_relaxed,
                                                  memory_order_relaxed)) {
            loop->body(loop->ctx, (unsigned)index, lo, hi);
            lo = hi;
        }
    }
}

int filch_for_indexed(filch_pool *pool, size_t begin, size_t end, unsigned threads,
                      void (*body)(void *ctx, unsigned index, size_t lo, size_t hi), void *ctx)
{
    enum { PARTS_PER_INDEX = 4 };
    if (!body || !threads || begin > end)
        return -EINVAL;
    size_t indexes = smaller(smaller(threads, FILCH_MAX_WORKERS), end - begin);
    indexed_loop loop = {begin, end, PARTS_PER_INDEX * indexes, body, ctx};
    return filch_for_with(pool, 0, indexes, draw_ranges, &loop, &(filch_for_options){.grain = 1});
}
