/* Loops that have more indices than a share has units.
 *
 * Such a loop is run as a loop over *spans* of its indices. A piece of just one span may be slow,
 * so it is in turn run as a loop, and can be shared down to single indices.
 */
#include "policy/loops.h"
#include "scheduler/loop_owner.h"
#include "scheduler/thread.h"

/* The payload of a loop over spans. */
struct __attribute__((may_alias)) spans {
    const struct loop *whole;
    size_t first, count; /* of its indices */
    unsigned bits;       /* a span has two to this power of them */
};

static bool run_range(struct worker *worker, const struct loop *whole, size_t first, size_t count,
                      uintptr_t key);

static bool run_spans(const void *payload, unsigned seat, size_t lo, size_t hi)
{
    const struct spans *spans = payload;
    const struct loop *whole = spans->whole;
    size_t skipped = lo << spans->bits, first = spans->first + skipped;
    bool is_last = hi - 1 == (spans->count - 1) >> spans->bits;
    size_t count = (is_last ? spans->count : hi << spans->bits) - skipped;
    /* The seats of an inner loop would be numbered afresh. */
    if (hi - lo > 1 || count == 1 || (whole->flags & LOOP_SEATED))
        return whole->run(whole->payload, seat, first, first + count);
    return run_range(this_thread.context->worker, whole, first, count, NO_KEY);
}

static bool run_range(struct worker *worker, const struct loop *whole, size_t first, size_t count,
                      uintptr_t key)
{
    unsigned bits = 0;
    while ((count - 1) >> bits >= MOST_UNITS)
        bits++;
    struct loop loop = *whole;
    loop.run = run_spans;
    loop.count = ((count - 1) >> bits) + 1;
    *(struct spans *)loop.payload = (struct spans){whole, first, count, bits};
    return loop_run_units(worker, &loop, key == NO_KEY ? key : key + bits);
}

void loop_run(struct worker *worker, const struct loop *loop, uintptr_t code)
{
    uintptr_t key = loop_key(code, loop->count);
    if (likely(loop->count <= MOST_UNITS || !worker))
        loop_run_units(worker, loop, key);
    else
        run_range(worker, loop, 0, loop->count, key);
}
