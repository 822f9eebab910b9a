/* The break-even size: the smallest task at which a contestant reaches a given efficiency. */
#include "harness/results.h"
#include "harness/verdict.h"

#include <math.h>

static bool is_point_of(const json_t *row, const json_t *curve)
{
    return rows_match(row, curve, "task_ns") && row_has(row, "median");
}

/* Interpolates, on a logarithmic axis, between the first size that reaches the level and the size
 * before it. Returns 0 if none does.
 */
static double crossing(const json_t *rows, const json_t *curve, double level)
{
    const json_t *above = nullptr;
    const json_t *below = nullptr;
    size_t i;
    const json_t *row;
    json_array_foreach (rows, i, row)
        if (is_point_of(row, curve) && row_number(row, "median") >= level &&
            (!above || row_number(row, "task_ns") < row_number(above, "task_ns")))
            above = row;
    if (!above)
        return 0;

    double high = row_number(above, "task_ns");
    json_array_foreach (rows, i, row)
        if (is_point_of(row, curve) && row_number(row, "task_ns") < high &&
            row_number(row, "task_ns") > row_number(below, "task_ns"))
            below = row;
    if (!below)
        return high;

    double low = row_number(below, "task_ns");
    double rise = row_number(above, "median") - row_number(below, "median");
    return low * pow(high / low, (level - row_number(below, "median")) / rise);
}

static json_t *make_row(const json_t *curve, double size)
{
    static const char *const kept[] = {"workload", "summary",    "variant", "threads", "producers",
                                       "scale",    "contestant", "role",    "package"};
    const char *status = size > 0 ? "ok" : row_text(curve, "status");
    if (size == 0 && row_is(curve, "status", "ok"))
        status = "not reached";
    json_t *row = json_pack("{s:s, s:s, s:b, s:s}", "metric", "break-even", "unit", "ns",
                            "higher_is_better", false, "status", status);
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
        json_object_set(row, kept[i], json_object_get(curve, kept[i]));
    if (size > 0)
        json_object_set_new(row, "median", json_real(size));
    return row;
}

static void finish_group(const bench_workload *workload, json_t *group, json_t *added)
{
    verdict_give(workload, group, true);
    json_array_extend(added, group);
    json_array_clear(group);
}

void break_even_add(const bench_workload *workload, json_t *rows)
{
    json_t *added = json_array();
    json_t *group = json_array();
    size_t i;
    const json_t *curve;
    json_array_foreach (rows, i, curve) {
        /* A curve is represented by its first point. */
        if (!row_is(curve, "workload", workload->name) ||
            !row_is(curve, "metric", workload->metrics[0].name) ||
            rows_find(rows, curve, "task_ns") != curve)
            continue;
        json_t *row = make_row(curve, crossing(rows, curve, workload->break_even));
        if (!rows_find(group, row, "contestant"))
            finish_group(workload, group, added);
        json_array_append_new(group, row);
    }
    finish_group(workload, group, added);
    json_array_extend(rows, added);
    json_decref(group);
    json_decref(added);
}
