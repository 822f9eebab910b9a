#include "parallel/split.h"

#include "platform/ticks.h"

enum {
    PIECE_NS = 2000,   /* long enough to hide a fork, a call and a look at the clock */
    PIECE_SHARE = 32,  /* of the time walked; keeps a body with a high cost per call efficient */
    MAX_DOUBLINGS = 3, /* from one piece to the next: a cheap index says little about the others */
    SAMPLE_SHARE = 8,
    SAMPLE_NS = 280,        /* eight times this is about where a second thread starts to pay */
    STOLEN_SAMPLE_NS = 560, /* more, since taking work back also moves its data between caches */
    VECTOR = 16             /* edges fall on multiples of this, so that pieces vectorise whole */
};

typedef struct {
    struct algorithm *owner;
    filch_range_fn body;
    void *ctx;
} loop;

/* What one thread has learnt on one walk. */
typedef struct {
    size_t piece;   /* the most indices to run at once */
    size_t untimed; /* indices run since the last look at the clock */
    bool probing;   /* every piece so far has been much too short */
    uint64_t started, looked;
} pace;

static inline void pace_start(pace *speed)
{
    speed->piece = 1;
    speed->untimed = 0;
    speed->probing = true;
    speed->started = speed->looked = ticks_now();
}

/* To the nearest power of two, which spares a division. */
static inline void pace_update(pace *speed)
{
    if (speed->untimed == 0)
        return;
    uint64_t now = ticks_now();
    uint64_t least = ticks_per_microsecond() * PIECE_NS / 1000;
    uint64_t budget = (now - speed->started) / PIECE_SHARE | least;
    int doublings = __builtin_clzll((now - speed->looked) | 1) - __builtin_clzll(budget);
    if (doublings > MAX_DOUBLINGS)
        doublings = MAX_DOUBLINGS;

    if (doublings >= 0)
        speed->piece = smaller(speed->untimed, SIZE_MAX >> doublings) << doublings;
    else
        speed->piece = larger(1, (size_t)((uint64_t)speed->untimed >> -doublings));
    speed->probing &= doublings >= MAX_DOUBLINGS;
    speed->looked = now;
    speed->untimed = 0;
}

/* A walk leads from one edge to another, which is the lower one on the way downwards. */
static inline size_t distance(size_t from, size_t to)
{
    return larger(from, to) - smaller(from, to);
}

/* The edge that lies about `count` indices along, which is at most half the way. */
static inline size_t edge_after(size_t from, size_t to, size_t count)
{
    size_t edge = from < to ? from + count : from - count;
    return count >= 2 * (size_t)VECTOR ? edge - edge % VECTOR : edge;
}

/* The forks here are not typed tasks, since one that is taken back goes on at its owner's pace. */
typedef struct __attribute__((may_alias)) {
    const loop *work;
    size_t from, to;
} offer;

static void walk_stolen(filch_impl_stack *stack, filch_impl_slot *head, void *payload);

static inline void put_on_offer(const loop *work, filch_impl_stack *stack, filch_impl_slot *slot,
                                size_t from, size_t to)
{
    *(offer *)(void *)slot->payload = (offer){work, from, to};
    filch_impl_push(stack, slot, walk_stolen);
}

static inline void run_piece(const loop *work, size_t from, size_t to, pace *speed)
{
    speed->untimed = distance(from, to);
    work->body(work->ctx, smaller(from, to), larger(from, to));
}

static inline void run_unless_stopped(const loop *work, size_t from, size_t to, pace *speed)
{
    if (!algorithm_status(work->owner))
        run_piece(work, from, to, speed);
}

static void walk(const loop *work, filch_impl_stack *stack, filch_impl_slot *head, size_t from,
                 size_t to, pace *speed)
{
    while (!algorithm_status(work->owner)) {
        size_t size = distance(from, to);
        if (size > 1)
            pace_update(speed);
        if (size <= speed->piece) {
            run_piece(work, from, to, speed);
            return;
        }
        /* Halving all the way down to a probe would leave a trail of tiny pieces. */
        bool peel = speed->probing && speed->piece <= size / 2;
        size_t edge = edge_after(from, to, peel ? speed->piece : size / 2);
        put_on_offer(work, stack, head, edge, to);
        if (peel)
            run_piece(work, from, edge, speed);
        else
            walk(work, stack, head + 1, from, edge, speed);
        if (!filch_impl_pop_checked(stack, head))
            return;
        from = edge;
    }
}

/* Walks the first eighth of a range whose far half is on offer, and moves `*from` past it.
 * Returns whether that was so quick that the whole range is not worth a steal. */
static inline bool walk_sample(const loop *work, filch_impl_stack *stack, filch_impl_slot *head,
                               size_t *from, size_t middle, uint64_t limit_ns, pace *speed)
{
    size_t start = *from, sample = distance(start, middle) / (SAMPLE_SHARE / 2);
    if (sample == 0)
        return false;
    size_t edge = edge_after(start, middle, sample);
    put_on_offer(work, stack, head, edge, middle);
    walk(work, stack, head + 1, start, edge, speed);
    *from = filch_impl_pop_checked(stack, head) ? edge : middle;
    pace_update(speed);
    return *from == edge &&
           speed->looked - speed->started < ticks_per_microsecond() * limit_ns / 1000;
}

/* Walks from `*from` to `middle`, and joins the far half, which is on offer at `head`. False if a
 * thief ran that. If the range seems tiny it stops short, and `*from` says where. */
FILCH_IMPL_INLINE bool walk_near_half(const loop *work, filch_impl_stack *stack,
                                      filch_impl_slot *head, size_t *from, size_t middle,
                                      uint64_t tiny_ns, pace *speed)
{
    pace_start(speed);
    bool is_tiny = walk_sample(work, stack, head + 1, from, middle, tiny_ns, speed);
    if (!is_tiny && *from != middle) {
        walk(work, stack, head + 1, *from, middle, speed);
        *from = middle;
    }
    if (filch_impl_pop_checked(stack, head))
        return true;
    if (is_tiny)
        walk(work, stack, head, *from, middle, speed);
    return false;
}

/* Runs a downward range that seems tiny in one piece, unless its first indices are slow. */
static inline void finish_tiny(const loop *work, filch_impl_stack *stack, filch_impl_slot *head,
                               size_t from, size_t to, pace *speed)
{
    speed->probing = true;
    static const size_t probes[] = {1, 32};
    for (size_t i = 0; i < 2 && speed->probing && from - to > 2 * probes[i]; i++) {
        if (algorithm_status(work->owner))
            return;
        size_t edge = edge_after(from, to, probes[i]);
        put_on_offer(work, stack, head, edge, to);
        run_piece(work, from, edge, speed);
        pace_update(speed);
        if (!filch_impl_pop_checked(stack, head))
            return;
        from = edge;
    }
    if (speed->probing)
        speed->piece = SIZE_MAX;
    walk(work, stack, head, from, to, speed);
}

/* A thief's way, in which each piece follows the last. */
static void walk_stolen(filch_impl_stack *stack, filch_impl_slot *head, void *payload)
{
    const offer *taken = payload;
    const loop work = *taken->work; /* its owner keeps writing beside it */
    __builtin_prefetch(work.ctx);
    size_t from = taken->from, to = taken->to;
    pace speed;
    if (distance(from, to) == 1) {
        run_unless_stopped(&work, from, to, &speed);
        return;
    }
    size_t middle = edge_after(from, to, distance(from, to) / 2);
    put_on_offer(&work, stack, head, middle, to);
    if (!walk_near_half(&work, stack, head, &from, middle, STOLEN_SAMPLE_NS, &speed))
        return;
    if (from == middle)
        walk(&work, stack, head, from, to, &speed);
    else
        run_unless_stopped(&work, from, to, &speed);
}

/* The caller's way, in which the far half is walked back towards the near one. */
static void walk_mirrored(const loop *work, filch_impl_stack *stack, filch_impl_slot *head,
                          size_t from, size_t to)
{
    pace speed;
    if (distance(from, to) == 1) {
        run_unless_stopped(work, from, to, &speed);
        return;
    }
    size_t middle = edge_after(from, to, distance(from, to) / 2);
    put_on_offer(work, stack, head, to, middle);
    if (!walk_near_half(work, stack, head, &from, middle, SAMPLE_NS, &speed))
        return;
    if (from == middle) {
        pace_start(&speed);
        walk(work, stack, head, to, from, &speed);
    } else {
        finish_tiny(work, stack, head, to, from, &speed);
    }
}

typedef struct {
    loop work;
    size_t begin, end;
    bool mirror;
} start;

static void walk_from_start(filch_impl_stack *stack, filch_impl_slot *head, void *payload)
{
    const start *whole = payload;
    if (whole->mirror)
        walk_mirrored(&whole->work, stack, head, whole->begin, whole->end);
    else
        walk_stolen(stack, head, &(offer){&whole->work, whole->begin, whole->end});
}

static int split(start *whole)
{
    return whole->begin < whole->end ? algorithm_run(whole->work.owner, walk_from_start, whole) : 0;
}

int split_range(struct algorithm *owner, size_t begin, size_t end, filch_range_fn body, void *ctx)
{
    return split(&(start){{owner, body, ctx}, begin, end, .mirror = true});
}

int split_range_upwards(struct algorithm *owner, size_t begin, size_t end, filch_range_fn body,
                        void *ctx)
{
    return split(&(start){{owner, body, ctx}, begin, end, .mirror = false});
}
