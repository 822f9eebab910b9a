#include "parallel/split.h"

#include "platform/ticks.h"

#include <filch/impl/fork_stack.h>

#include <string.h>

enum {
    PIECE_NS = 1500,  /* long enough to hide a fork, a call and a look at the clock */
    PIECE_SHARE = 32, /* of the time walked; keeps a body with a high cost per call efficient */
    MAX_GROWTH = 128, /* from one piece to the next */
    VECTOR = 16       /* cuts fall on multiples of this, so that pieces vectorise whole */
};

typedef struct {
    scope *owner;
    filch_range_fn body;
    void *ctx;
} loop;

typedef struct {
    size_t lo, hi;
    bool downwards;
} span;

/* What one thread has learnt on one walk. */
typedef struct {
    size_t piece;   /* the most indices to run at once */
    size_t untimed; /* indices run since the last look at the clock */
    bool probing;   /* pieces are still much too short */
    uint64_t started, looked;
} pace;

static inline pace pace_start(void)
{
    uint64_t now = ticks_now();
    return (pace){.piece = 1, .probing = true, .started = now, .looked = now};
}

static inline void pace_update(pace *speed)
{
    uint64_t now = ticks_now();
    uint64_t took = now - speed->looked;
    uint64_t share = (now - speed->started) / PIECE_SHARE;
    uint64_t least = ticks_per_microsecond() * PIECE_NS / 1000;
    uint64_t budget = share > least ? share : least;
    size_t size = speed->untimed;

    if (took > budget)
        speed->piece = divide_up(size, (size_t)(took / budget));
    else if (__builtin_mul_overflow(size, took > budget / MAX_GROWTH ? budget / took : MAX_GROWTH,
                                    &speed->piece))
        speed->piece = SIZE_MAX;
    speed->probing = speed->probing && took < budget / 8;
    speed->looked = now;
    speed->untimed = 0;
}

/* Leaves about `keep` indices in `near`, at the end where its walk starts, and returns the rest. */
static inline span cut_off(span *near, size_t keep)
{
    size_t cut = near->downwards ? near->hi - keep : near->lo + keep;
    if (keep >= 2 * (size_t)VECTOR && cut - near->lo > VECTOR)
        cut -= cut % VECTOR;
    span far = *near;
    if (near->downwards)
        far.hi = near->lo = cut;
    else
        far.lo = near->hi = cut;
    return far;
}

/* The forks here are not typed tasks, since one that is taken back goes on at its owner's pace. */
typedef struct {
    const loop *work;
    span range;
} offer;

static void walk_stolen(filch_impl_stack *stack, filch_impl_slot *head, void *payload);

static inline void put_on_offer(const loop *work, filch_impl_stack *stack, filch_impl_slot *slot,
                                span range)
{
    offer made = {work, range};
    memcpy(slot->payload, &made, sizeof made);
    filch_impl_push(stack, slot, walk_stolen);
}

static inline void run_piece(const loop *work, span piece, pace *speed)
{
    work->body(work->ctx, piece.lo, piece.hi);
    speed->untimed = piece.hi - piece.lo;
}

static void walk(const loop *work, filch_impl_stack *stack, filch_impl_slot *head, span range,
                 pace *speed)
{
    while (!scope_status(work->owner)) {
        size_t size = range.hi - range.lo;
        if (speed->untimed && size > 1)
            pace_update(speed);
        if (size <= speed->piece) {
            run_piece(work, range, speed);
            return;
        }
        /* Halving all the way down to a probe would leave a trail of tiny pieces. */
        bool peel = speed->probing && speed->piece < size / 2;
        span far = cut_off(&range, peel ? speed->piece : size / 2);
        put_on_offer(work, stack, head, far);
        if (peel)
            run_piece(work, range, speed);
        else
            walk(work, stack, head + 1, range, speed);
        if (!filch_impl_pop(stack, head))
            return;
        range = far;
    }
}

static void walk_halves(const loop *work, filch_impl_stack *stack, filch_impl_slot *head,
                        span range, bool mirror)
{
    if (range.hi - range.lo == 1) {
        if (!scope_status(work->owner))
            work->body(work->ctx, range.lo, range.hi);
        return;
    }
    span far = cut_off(&range, (range.hi - range.lo) / 2);
    far.downwards |= mirror;
    put_on_offer(work, stack, head, far);
    pace speed = pace_start();
    walk(work, stack, head + 1, range, &speed);
    if (!filch_impl_pop(stack, head))
        return;
    if (mirror)
        speed = pace_start();
    walk(work, stack, head, far, &speed);
}

static void walk_stolen(filch_impl_stack *stack, filch_impl_slot *head, void *payload)
{
    offer taken;
    memcpy(&taken, payload, sizeof taken);
    walk_halves(taken.work, stack, head, taken.range, false);
}

typedef struct {
    loop work;
    span range;
    bool mirror;
} start;

static void walk_from_start(void *arg)
{
    const start *whole = arg;
    filch_impl_stack *stack = filch_impl_v1_stack;
    walk_halves(&whole->work, stack, FILCH_IMPL_LOAD(&stack->head, RELAXED), whole->range,
                whole->mirror);
}

static int split(start *whole)
{
    return whole->range.lo < whole->range.hi ? scope_run(whole->work.owner, walk_from_start, whole)
                                             : 0;
}

int split_range(scope *owner, size_t begin, size_t end, filch_range_fn body, void *ctx)
{
    return split(&(start){{owner, body, ctx}, {begin, end, false}, .mirror = true});
}

int split_range_upwards(scope *owner, size_t begin, size_t end, filch_range_fn body, void *ctx)
{
    return split(&(start){{owner, body, ctx}, {begin, end, false}, .mirror = false});
}
