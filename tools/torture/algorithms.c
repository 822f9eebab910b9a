/* Acts of loops, reduce, scan, sort and scratch. */
#include "acts.h"
#include "delays.h"

enum { MOST_INDICES = 512, MOST_THREADS = 6, MOST_KEYS = 4096, STOPPED = -EPROTO };

struct sweep {
    struct scope scope; /* for the call that gets index 0 */
    filch_group *group; /* that call fails it, if there is one */
    filch_scratch *scratch;
    size_t rows, columns;
    unsigned threads;
    bool is_number_taken[MOST_THREADS];
    unsigned char visits[MOST_INDICES];
};

static void visit_range(void *ctx, size_t lo, size_t hi)
{
    struct sweep *sweep = ctx;
    CHECK(lo < hi);
    void *state = nullptr;
    if (sweep->scratch && GRANTED(filch_scratch_acquire(sweep->scratch, &state)))
        CHECK(++*(int *)state == 1);
    for (size_t i = lo; i < hi; i++)
        CHECK(sweep->visits[i]++ == 0);
    dice d = {(uint64_t)lo + this_round.plan.seed};
    if (one_in(&d, 32))
        delay(&d);
    if (lo == 0) {
        perform_acts(&sweep->scope);
        filch_group_fail(sweep->group, STOPPED);
    }
    if (state) {
        --*(int *)state;
        filch_scratch_release(sweep->scratch, state);
    }
}

static void visit_tile(void *ctx, size_t row_lo, size_t row_hi, size_t column_lo, size_t column_hi)
{
    size_t columns = ((struct sweep *)ctx)->columns;
    for (size_t row = row_lo; row < row_hi; row++)
        visit_range(ctx, row * columns + column_lo, row * columns + column_hi);
}

static void visit_range_by_number(void *ctx, unsigned number, size_t lo, size_t hi)
{
    struct sweep *sweep = ctx;
    CHECK(number < sweep->threads && !sweep->is_number_taken[number]);
    sweep->is_number_taken[number] = true;
    visit_range(ctx, lo, hi);
    sweep->is_number_taken[number] = false;
}

static int run_sweep(dice *d, filch_pool *pool, struct sweep *sweep, bool cancellable)
{
    size_t count = sweep->rows * sweep->columns, grain = one_in(d, 2) ? 0 : magnitude(d, 3);
    filch_for_options ranges = {.grain = grain, .group = sweep->group, .cancellable = cancellable};
    filch_for_2d_options tiles = {.tile_rows = grain,
                                  .tile_columns = grain,
                                  .group = sweep->group,
                                  .cancellable = cancellable};
    sweep->threads = 1 + below(d, MOST_THREADS);
    if (one_in(d, 3))
        return filch_for_2d_with(pool, 0, sweep->rows, 0, sweep->columns, visit_tile, sweep,
                                 &tiles);
    if (sweep->group || cancellable || one_in(d, 2))
        return filch_for_with(pool, 0, count, visit_range, sweep, &ranges);
    return filch_for_indexed(pool, 0, count, sweep->threads, visit_range_by_number, sweep);
}

bool completed(const struct scope *scope, int error)
{
    return !(error == -ECANCELED && scope->may_be_cancelled) && GRANTED(error);
}

void act_loop(struct scope *scope)
{
    dice *d = &scope->dice;
    unsigned index = scope_pick_pool(scope);
    filch_pool *pool = scope_name_pool(scope, index);
    struct sweep sweep = {.scope = scope_for_run(scope, index)};
    sweep.columns = magnitude(d, 4);
    sweep.rows = magnitude(d, 5);
    if (one_in(d, 6))
        GRANTED(filch_group_create(pool, &sweep.group));
    if (one_in(d, 3))
        GRANTED(filch_scratch_create(pool, &sweep.scratch, sizeof(int), nullptr, nullptr, nullptr));
    sweep.scope.may_be_cancelled |= sweep.group != nullptr;

    bool cancellable = one_in(d, 2);
    int error = run_sweep(d, pool, &sweep, cancellable);
    CHECK(!error || sweep.group || cancellable);
    if (sweep.group && sweep.visits[0])
        CHECK(error == STOPPED || (error == -ECANCELED && scope->may_be_cancelled));
    else if (completed(scope, error))
        for (size_t i = 0; i < MOST_INDICES; i++)
            CHECK(sweep.visits[i] == (i < sweep.rows * sweep.columns));
    filch_scratch_destroy(sweep.scratch);
    filch_group_destroy(sweep.group);
}

/* Joining stretches is associative, and works in one order only. */
struct stretch {
    size_t lo, hi;
};

static void append(void *ctx, void *left, const void *right)
{
    (void)ctx;
    struct stretch *joined = left;
    const struct stretch *next = right;
    if (joined->lo == joined->hi) {
        *joined = *next;
    } else if (next->lo != next->hi) {
        CHECK(joined->hi == next->lo);
        joined->hi = next->hi;
    }
}

static void fold(void *ctx, void *value, size_t lo, size_t hi)
{
    dice d = {(uint64_t)lo + this_round.plan.seed};
    if (one_in(&d, 32))
        delay(&d);
    append(ctx, value, &(struct stretch){lo, hi});
}

static void scan(void *scanned, void *value, size_t lo, size_t hi)
{
    const struct stretch *earlier = value;
    CHECK(earlier->lo == 0 && earlier->hi == lo);
    tally_add(scanned, (long)(hi - lo));
    fold(nullptr, value, lo, hi);
}

void act_reduce(struct scope *scope)
{
    dice *d = &scope->dice;
    filch_pool *pool = scope_name_pool(scope, scope_pick_pool(scope));
    size_t count = magnitude(d, 10);
    filch_reduce_options options = {.grain = one_in(d, 4) ? 0 : magnitude(d, 4)};
    options.adaptive = one_in(d, 2);
    options.cancellable = one_in(d, 2);
    struct stretch whole = {0, 0};
    tally scanned = 0;
    bool scans = one_in(d, 2);
    int error = scans ? filch_scan_with(pool, 0, count, &whole, sizeof whole, fold, append, scan,
                                        &scanned, &options)
                      : filch_reduce_with(pool, 0, count, &whole, sizeof whole, fold, append,
                                          nullptr, &options);
    CHECK(error != -ECANCELED || options.cancellable);
    CHECK(whole.lo == 0 && whole.hi == (completed(scope, error) ? count : 0));
    CHECK(error || !scans || tally_get(&scanned) == (long)count);
}

/* An element is a key in its upper half, and its first place in the lower. */
static int compare_keys(const void *a, const void *b, void *ctx)
{
    (void)ctx;
    return (int)(*(const uint32_t *)a >> 16) - (int)(*(const uint32_t *)b >> 16);
}

void act_sort(struct scope *scope)
{
    dice *d = &scope->dice;
    filch_pool *pool = scope_name_pool(scope, scope_pick_pool(scope));
    uint32_t elements[MOST_KEYS];
    unsigned count = one_in(d, 4) ? MOST_KEYS : magnitude(d, 12), keys = magnitude(d, 16);
    uint64_t fingerprint = 0;
    for (unsigned i = 0; i < count; i++)
        fingerprint += scramble(elements[i] = below(d, keys) << 16 | i);

    filch_sort_options options = {.stable = one_in(d, 2)};
    options.cancellable = one_in(d, 2);
    int error =
        filch_sort_with(pool, elements, count, sizeof *elements, compare_keys, nullptr, &options);
    CHECK(error != -ECANCELED || options.cancellable);
    bool sorted = completed(scope, error);
    for (unsigned i = 0; i < count; i++) {
        fingerprint -= scramble(elements[i]);
        if (sorted && i > 0)
            CHECK(options.stable ? elements[i - 1] < elements[i]
                                 : compare_keys(&elements[i - 1], &elements[i], nullptr) <= 0);
    }
    CHECK(fingerprint == 0);
}
