/* Loops, reduce and scan. */
#include "workload.h"

/* The value of the items from `lo` up to `hi`. Only neighbours combine, so any fold out of order
 * leaves the span broken. */
struct span {
    size_t lo, hi;
    bool is_broken;
};

static struct span total;
static _Atomic(bool) prefix_was_wrong;

static void run_loop(void)
{
    MUST(filch_for(trial.pool, 0, trial.items, do_items, nullptr));
}

static void combine(void *unused, void *left, const void *right)
{
    (void)unused;
    struct span *a = left;
    const struct span *b = right;
    if (a->lo == a->hi)
        *a = *b;
    else if (b->lo != b->hi)
        *a = (struct span){a->lo, b->hi, a->is_broken || b->is_broken || a->hi != b->lo};
}

static void fold_and_tally(void *unused, void *value, size_t lo, size_t hi)
{
    do_items(unused, lo, hi);
    combine(unused, value, &(struct span){lo, hi, false});
}

static void run_reduce(void)
{
    total = (struct span){};
    MUST(filch_reduce(trial.pool, 0, trial.items, &total, sizeof total, fold_and_tally, combine,
                      nullptr));
}

/* A scan's first pass costs as much as its second, and the serial program needs only that. */
static void fold(void *unused, void *value, size_t lo, size_t hi)
{
    machine_work((double)(hi - lo) * (double)trial.workload->item_ns);
    combine(unused, value, &(struct span){lo, hi, false});
}

static bool spans_up_to(const struct span *span, size_t end)
{
    return span->lo == 0 && span->hi == end && !span->is_broken;
}

static void scan(void *unused, void *value, size_t lo, size_t hi)
{
    if (!spans_up_to(value, lo))
        prefix_was_wrong = true;
    fold_and_tally(unused, value, lo, hi);
}

static void run_scan(void)
{
    total = (struct span){};
    MUST(
        filch_scan(trial.pool, 0, trial.items, &total, sizeof total, fold, combine, scan, nullptr));
}

static bool total_is_right(void)
{
    return spans_up_to(&total, trial.items) && !prefix_was_wrong;
}

const struct workload loop_workloads[] = {
    {"loop", "loops of 100 us per CPU, back to back", 1000, 100, .items_are_per_cpu = true,
     .has_yardsticks = true, .runs = 10, .run = run_loop},
    {"loop-rising", "the same, with the cost rising along the range", 1000, 100,
     .items_are_per_cpu = true, .cost_rises = true, .has_yardsticks = true, .runs = 10,
     .run = run_loop},
    {"loop-parked", "the even loop, after a pause of 2 ms", 1000, 100, .items_are_per_cpu = true,
     .has_yardsticks = true, .runs = 6, .gap_ns = 2000000, .run = run_loop},
    {"reduce", "a reduce of 10,000 elements of 10 us", 10000, 10000, .has_yardsticks = true,
     .runs = 3, .run = run_reduce, .is_right = total_is_right},
    {"scan", "a scan of 1,000,000 elements of 100 ns, which takes two passes", 1000000, 100,
     .runs = 2, .run = run_scan, .is_right = total_is_right},
    {}};
