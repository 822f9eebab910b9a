#include "harness/verdict.h"

#include "harness/registry.h"
#include "harness/results.h"

#include <string.h>

/* Whether `value` is at least `factor` times as good as `other`, in the metric of `row`. */
static bool is_as_good(const json_t *row, double value, double factor, double other)
{
    if (json_is_true(json_object_get(row, "higher_is_better")))
        return value >= other * factor;
    return value * factor <= other;
}

/* The named contestant's row, or else the best rival's; NULL if it has no figure. */
static const json_t *opponent(const json_t *group, const char *name)
{
    const json_t *best = nullptr;
    for (size_t i = 0; i < json_array_size(group); i++) {
        const json_t *row = json_array_get(group, i);
        bool eligible = name ? row_is(row, "contestant", name) : row_is(row, "role", "rival");
        if (eligible && row_has(row, "median") &&
            (!best || !is_as_good(row, row_number(best, "median"), 1, row_number(row, "median"))))
            best = row;
    }
    return best;
}

/* Above 1 where `row` is the better. A figure of zero has no ratio. */
static void set_ratio(json_t *row, const char *field, const json_t *other)
{
    double ours = row_number(row, "median");
    double theirs = row_number(other, "median");
    bool higher = json_is_true(json_object_get(row, "higher_is_better"));
    if (ours > 0 && theirs > 0)
        json_object_set_new(row, field, json_real(higher ? ours / theirs : theirs / ours));
}

static bool is_subject(const json_t *row, const char *subject)
{
    const char *contestant = row_text(row, "contestant");
    size_t length = strcspn(contestant, "/"); /* "filch/static" shares the target of "filch" */
    return strlen(subject) == length && strncmp(contestant, subject, length) == 0;
}

/* Limits are set for the usual size, and shrunken work is too short to judge at all. */
static const bench_target *find_target(const bench_workload *workload, const json_t *row)
{
    double scale = row_number(row, "scale");
    FOR_EACH (bench_target, target, workload->targets, kind)
        if ((target->kind == BENCH_LIMIT ? scale == 1 : scale >= 1) &&
            (!target->subject || is_subject(row, target->subject)) &&
            (!target->metric || row_is(row, "metric", target->metric)) &&
            (!target->variant || row_is(row, "variant", target->variant)) &&
            (!target->threads || row_number(row, "threads") == target->threads) &&
            (!target->producers || row_number(row, "producers") == target->producers))
            return target;
    return nullptr;
}

static void judge(json_t *row, const bench_target *target, const json_t *group)
{
    double median = row_number(row, "median");
    if (target->kind == BENCH_LIMIT) {
        bool higher = json_is_true(json_object_get(row, "higher_is_better"));
        json_object_set_new(row, "target",
                            json_sprintf("at %s %g", higher ? "least" : "most", target->value));
        json_object_set_new(row, "target_met",
                            json_boolean(is_as_good(row, median, 1, target->value)));
        return;
    }
    const char *versus = target->versus ? target->versus : "best rival";
    json_object_set_new(row, "target", json_sprintf("%.3gx %s", target->value, versus));
    const json_t *other = opponent(group, target->versus);
    if (!other)
        return;
    set_ratio(row, "target_ratio", other);
    bool met = is_as_good(row, median, target->value, row_number(other, "median"));
    json_object_set_new(row, "target_met", json_boolean(met));
}

/* The same entry's row on the library of --against. */
static const json_t *other_build(const json_t *group, const json_t *row)
{
    json_t *name = json_sprintf("%s" OTHER_BUILD_SUFFIX, row_text(row, "contestant"));
    const json_t *found = opponent(group, json_string_value(name));
    json_decref(name);
    return found;
}

void verdict_give(const bench_workload *workload, json_t *group, bool with_ratio)
{
    const json_t *best = with_ratio ? opponent(group, nullptr) : nullptr;
    for (size_t i = 0; i < json_array_size(group); i++) {
        json_t *row = json_array_get(group, i);
        if (!row_is(row, "role", "filch") || !row_has(row, "median"))
            continue;
        if (best) {
            json_object_set(row, "best_rival", json_object_get(best, "contestant"));
            set_ratio(row, "ratio", best);
        }
        if (with_ratio)
            set_ratio(row, "other_ratio", other_build(group, row));
        const bench_target *target = find_target(workload, row);
        if (target)
            judge(row, target, group);
    }
}

void verdict_drop_targets(json_t *rows, size_t first)
{
    for (size_t i = first; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        json_object_del(row, "target");
        json_object_del(row, "target_ratio");
        json_object_del(row, "target_met");
    }
}
