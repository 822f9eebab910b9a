/* Comparing two results files.
 *
 * A change counts if no sample of one file lies within the range of the other's, which chance does
 * once in 126 times with five runs a side, and if it is larger than code layout alone can cause.
 */
#include "harness/report.h"
#include "harness/results.h"

#include <math.h>

#define LAYOUT_NOISE 0.05
enum { FEWEST_RUNS = 3 };

typedef enum { UNCHANGED, BETTER, WORSE, TOO_FEW_RUNS, UNPAIRED, OUTCOME_COUNT } outcome;

typedef struct {
    double low, high;
    size_t runs;
} range;

static range range_of(const json_t *row)
{
    const json_t *samples = json_object_get(row, "samples");
    range found = {INFINITY, -INFINITY, json_array_size(samples)};
    for (size_t i = 0; i < found.runs; i++) {
        found.low = fmin(found.low, json_number_value(json_array_get(samples, i)));
        found.high = fmax(found.high, json_number_value(json_array_get(samples, i)));
    }
    return found;
}

static outcome weigh(const json_t *before, const json_t *after)
{
    if (!before || row_is(before, "status", "missing") || row_is(after, "status", "missing"))
        return UNPAIRED;
    bool was_ok = row_is(before, "status", "ok"), is_ok = row_is(after, "status", "ok");
    if (!was_ok || !is_ok)
        return was_ok ? WORSE : is_ok ? BETTER : UNCHANGED;

    range old = range_of(before), new = range_of(after);
    if (old.runs < FEWEST_RUNS || new.runs < FEWEST_RUNS)
        return TOO_FEW_RUNS;
    double change = row_number(after, "median") - row_number(before, "median");
    if ((new.low <= old.high && old.low <= new.high) ||
        fabs(change) <= LAYOUT_NOISE * fabs(row_number(before, "median")))
        return UNCHANGED;
    return (change > 0) == json_is_true(json_object_get(after, "higher_is_better")) ? BETTER
                                                                                    : WORSE;
}

static void print_figure(const json_t *row)
{
    double median = row_number(row, "median");
    if (row_is(row, "status", "ok"))
        printf("%.*f %s", table_decimals(median), median, row_text(row, "unit"));
    else
        printf("%s", row_text(row, "status"));
}

static void print_change(outcome found, const json_t *before, const json_t *after)
{
    printf("%-7s%s, ", found == BETTER ? "better" : "WORSE", row_text(after, "workload"));
    table_case(after);
    printf(": %s, %s: ", row_text(after, "metric"), row_text(after, "contestant"));
    print_figure(before);
    printf(" -> ");
    print_figure(after);
    if (row_number(before, "median") != 0 && row_has(after, "median"))
        printf(" (%+.0f%%)",
               100 * (row_number(after, "median") / row_number(before, "median") - 1));
    putchar('\n');
}

bool compare(const json_t *old_results, const json_t *new_results)
{
    printf("old: ");
    table_heading(old_results);
    printf("new: ");
    table_heading(new_results);
    putchar('\n');

    const json_t *old_rows = json_object_get(old_results, "rows");
    const json_t *new_rows = json_object_get(new_results, "rows");
    size_t counts[OUTCOME_COUNT] = {}, i;
    bool filch_held = true;
    const json_t *row;
    json_array_foreach (new_rows, i, row) {
        const json_t *before = rows_find(old_rows, row, nullptr);
        outcome found = weigh(before, row);
        counts[found]++;
        if (found == BETTER || found == WORSE)
            print_change(found, before, row);
        if (found == WORSE && row_is(row, "role", "filch"))
            filch_held = false;
    }
    json_array_foreach (old_rows, i, row)
        counts[UNPAIRED] += !rows_find(new_rows, row, nullptr);

    printf("%zu better, %zu worse, %zu within the noise, %zu with fewer than %d runs, "
           "%zu not in both files\n",
           counts[BETTER], counts[WORSE], counts[UNCHANGED], counts[TOO_FEW_RUNS], FEWEST_RUNS,
           counts[UNPAIRED]);
    return filch_held;
}
