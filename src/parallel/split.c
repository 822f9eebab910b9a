#include "parallel/split.h"

/* The payload of a loop. */
typedef struct __attribute__((may_alias)) {
    filch_range_fn body;
    void *ctx;
    struct algorithm *stoppable; /* NULL if it runs to its end */
    size_t begin, end, length;
} range;

static_assert(sizeof(range) <= sizeof((struct loop){}.payload));

static bool run_indices(const void *payload, unsigned seat, size_t lo, size_t hi)
{
    (void)seat;
    const range *whole = payload;
    if (whole->stoppable && algorithm_status(whole->stoppable))
        return false;
    whole->body(whole->ctx, whole->begin + lo, whole->begin + hi);
    return true;
}

static bool run_block(const void *payload, unsigned seat, size_t block, size_t unused)
{
    (void)unused;
    const range *whole = payload;
    size_t lo = block * whole->length;
    return run_indices(payload, seat, lo,
                       lo + smaller(whole->length, whole->end - whole->begin - lo));
}

static inline int split(struct algorithm *owner, blocks cut, filch_range_fn body, void *ctx,
                        uint8_t flags, uint16_t sharing_cost)
{
    struct loop loop = {.run = flags & LOOP_ONE_BY_ONE ? run_block : run_indices,
                        .count = cut.count,
                        .sharing_cost = sharing_cost,
                        .flags = flags};
    /* One by one, since a copy of the whole would stall on the stores just made. */
    range *whole = (range *)loop.payload;
    whole->body = body;
    whole->ctx = ctx;
    whole->stoppable = owner->may_stop ? owner : nullptr;
    whole->begin = cut.begin;
    whole->end = cut.end;
    whole->length = cut.length;
    return algorithm_run_loop(owner, &loop, (uintptr_t)body);
}

int split_range(struct algorithm *owner, size_t begin, size_t end, filch_range_fn body, void *ctx)
{
    return split(owner, blocks_of(begin, end, 1), body, ctx, 0, 0);
}

int split_values(struct algorithm *owner, size_t count, bool is_in_order, filch_range_fn body,
                 void *ctx)
{
    return split(owner, blocks_of(0, count, 1), body, ctx, is_in_order ? LOOP_IN_ORDER : 0,
                 FOLD_SHARING_COST);
}

int split_blocks(struct algorithm *owner, blocks cut, filch_range_fn body, void *ctx)
{
    return split(owner, cut, body, ctx, LOOP_ONE_BY_ONE | LOOP_IN_ORDER, 0);
}
