#include "harness/race.h"

#include "harness/background.h"
#include "harness/progress.h"
#include "harness/registry.h"
#include "harness/results.h"
#include "harness/sample.h"
#include "harness/verdict.h"
#include "support/percentile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const bench_entry *entry;
    filch_build build;
    sample_status status;
    measurement *taken;
} runner;

typedef struct {
    runner runners[BUILD_COUNT * BENCH_MAX_ENTRIES];
    size_t count;
    unsigned runs;
    double background_cpus;
} field;

static bool is_judged(const runner *one)
{
    return entry_is_filch(one->entry) && one->build != BUILD_OTHER;
}

static void line_up(field *all, const options *chosen, const bench_workload *workload)
{
    bool capped = workload->max_runs != 0 && workload->max_runs < chosen->runs;
    all->runs = capped ? workload->max_runs : chosen->runs;
    all->count = 0;
    const bool asked[] = {[BUILD_STATIC] = chosen->with_static, [BUILD_OTHER] = chosen->against};
    FOR_EACH (bench_entry, entry, workload->entries, name) {
        if (!plan_includes(chosen, entry))
            continue;
        for (filch_build build = 0; build < BUILD_COUNT; build++)
            if (build == BUILD_SHARED || (asked[build] && entry_is_filch(entry)))
                all->runners[all->count++] =
                    (runner){entry, build, entry->run ? SAMPLE_OK : SAMPLE_MISSING,
                             bench_alloc(all->runs, sizeof(measurement))};
    }
}

/* Each round starts one runner later, so that nobody always goes first. */
static void take_turns(field *all, const options *chosen, const bench_case *which)
{
    for (unsigned run = 0; run < all->runs; run++)
        for (size_t turn = 0; turn < all->count; turn++) {
            runner *next = &all->runners[(run + turn) % all->count];
            if (next->status != SAMPLE_OK)
                continue;
            progress_sample(next->entry->name, run + 1, all->runs);
            next->status =
                sample_apart(chosen, which, next->entry->name, next->build, &next->taken[run]);
        }
}

static void set_real(json_t *row, const char *name, double value)
{
    json_object_set_new(row, name, json_real(value));
}

static void add_figures(json_t *row, const runner *one, unsigned runs, size_t metric)
{
    double values[MAX_RUNS], wall[MAX_RUNS], cpu[MAX_RUNS], peak[MAX_RUNS];
    json_t *samples = json_array();
    for (unsigned run = 0; run < runs; run++) {
        values[run] = one->taken[run].values[metric];
        wall[run] = one->taken[run].wall_s;
        cpu[run] = one->taken[run].cpu_s;
        peak[run] = one->taken[run].peak_mib;
        json_array_append_new(samples, json_real(values[run]));
    }
    double median = bench_percentile(values, runs, 50);
    double quartiles = bench_percentile(values, runs, 75) - bench_percentile(values, runs, 25);
    set_real(row, "median", median);
    set_real(row, "spread", median != 0 ? quartiles / 2 / fabs(median) : 0);
    set_real(row, "wall_s", bench_percentile(wall, runs, 50));
    set_real(row, "cpu_s", bench_percentile(cpu, runs, 50));
    set_real(row, "peak_mib", bench_percentile(peak, runs, 50));
    json_object_set_new(row, "samples", samples);
}

static json_t *make_row(const bench_case *which, const bench_metric *metric, const runner *one)
{
    static const char *const statuses[] = {
        [SAMPLE_OK] = "ok",     [SAMPLE_MISSING] = "missing", [SAMPLE_WRONG] = "wrong",
        [SAMPLE_HUNG] = "hung", [SAMPLE_FAILED] = "failed",
    };
    static const char *const suffixes[] = {
        [BUILD_SHARED] = "", [BUILD_STATIC] = "/static", [BUILD_OTHER] = OTHER_BUILD_SUFFIX};
    const bench_entry *entry = one->entry;
    bool reference = entry->reference || one->build == BUILD_OTHER;
    const char *role = is_judged(one) ? "filch" : reference ? "reference" : "rival";
    const char *package = one->status == SAMPLE_MISSING ? bench_package_of(entry->name) : nullptr;
    /* clang-format off */
    return json_pack("{s:s, s:s, s:s*, s:i, s:i, s:I, s:f, s:s, s:s, s:b, s:s+, s:s, s:s, s:s*, s:s*}",
        "workload", which->workload->name,
        "summary", which->workload->summary,
        "variant", case_variant(which),
        "threads", (int)which->threads,
        "producers", (int)which->producers,
        "task_ns", (json_int_t)which->task_ns,
        "scale", which->scale,
        "metric", metric->name,
        "unit", metric->unit,
        "higher_is_better", metric->higher_is_better,
        "contestant", entry->name, suffixes[one->build],
        "role", role,
        "status", statuses[one->status],
        "note", entry->note,
        "package", package);
    /* clang-format on */
}

/* How a cost per item has grown since the first scale at which it was measured. */
static void add_growth(json_t *row, const json_t *earlier_rows)
{
    const json_t *first = rows_find(earlier_rows, row, "scale");
    if (strncmp(row_text(row, "unit"), "ns/", strlen("ns/")) == 0 &&
        row_number(first, "median") > 0)
        set_real(row, "growth", row_number(row, "median") / row_number(first, "median"));
}

static void add_rows(json_t *rows, const field *all, const bench_case *which,
                     const bench_metric *metric)
{
    json_t *group = json_array();
    for (const runner *one = all->runners; one < all->runners + all->count; one++) {
        json_t *row = make_row(which, metric, one);
        if (one->status == SAMPLE_OK) {
            add_figures(row, one, all->runs, (size_t)(metric - which->workload->metrics));
            add_growth(row, rows);
        }
        if (all->background_cpus > 0)
            set_real(row, "background_cpus", all->background_cpus);
        json_array_append_new(group, row);
    }
    verdict_give(which->workload, group, !metric->ideally_zero);
    json_array_extend(rows, group);
    json_decref(group);
}

bool race(const options *chosen, const bench_case *which, json_t *rows)
{
    field all;
    line_up(&all, chosen, which->workload);
    background_mark before = background_now();
    take_turns(&all, chosen, which);
    all.background_cpus = background_since(before);
    FOR_EACH (bench_metric, metric, which->workload->metrics, name)
        add_rows(rows, &all, which, metric);

    bool sound = true;
    for (const runner *one = all.runners; one < all.runners + all.count; one++) {
        bool broke = one->status == SAMPLE_HUNG || one->status == SAMPLE_FAILED;
        if (one->status == SAMPLE_WRONG || (broke && is_judged(one)))
            sound = false;
        free(one->taken);
    }
    return sound;
}
