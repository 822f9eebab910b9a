/* filch_for_indexed: a loop whose body is told the seat of its thread. */
#include "parallel/options.h"

typedef struct __attribute__((may_alias)) {
    void (*body)(void *ctx, unsigned index, size_t lo, size_t hi);
    void *ctx;
    size_t begin;
} indexed_loop;

static bool run_in_seat(const void *payload, unsigned seat, size_t lo, size_t hi)
{
    const indexed_loop *loop = payload;
    loop->body(loop->ctx, seat, loop->begin + lo, loop->begin + hi);
    return true;
}

int filch_for_indexed(filch_pool *pool, size_t begin, size_t end, unsigned threads,
                      void (*body)(void *ctx, unsigned index, size_t lo, size_t hi), void *ctx)
{
    struct algorithm owner;
    int error =
        !body || !threads || begin > end
            ? -EINVAL
            : algorithm_open(&owner, pool, (struct algorithm_options){.code = (uintptr_t)body});
    if (error)
        return error;
    struct loop loop = {.run = run_in_seat,
                        .count = end - begin,
                        .seats = (uint16_t)smaller(threads, UINT16_MAX),
                        .flags = LOOP_SEATED};
    *(indexed_loop *)loop.payload = (indexed_loop){body, ctx, begin};
    return algorithm_run_loop(&owner, &loop, 0);
}
