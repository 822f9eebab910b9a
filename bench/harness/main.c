/* filch-bench: races filch against other thread pools. See docs/benchmark.md. */
#include "harness/complain.h"
#include "harness/progress.h"
#include "harness/race.h"
#include "harness/registry.h"
#include "harness/report.h"
#include "harness/results.h"
#include "harness/sample.h"
#include "harness/verdict.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef void writer(const json_t *results, FILE *file);

static void json_write(const json_t *results, FILE *file)
{
    json_dumpf(results, file, JSON_INDENT(1) | JSON_REAL_PRECISION(7));
    fputc('\n', file);
}

/* With no writer, only finds out that the file can be written, and leaves its contents alone. */
static void save(const char *option, const char *path, writer *write, const json_t *results)
{
    if (!path)
        return;
    FILE *file = fopen(path, write ? "w" : "a");
    if (file && write)
        write(results, file);
    if (!file || ferror(file) || fclose(file) != 0)
        refuse("%s: cannot write %s: %s", option, path, strerror(errno));
}

static void finish(const options *chosen, json_t *results)
{
    if (chosen->format == FORMAT_BRIEF)
        table_brief(results);
    if (chosen->format == FORMAT_TABLE || chosen->format == FORMAT_BRIEF)
        table_summary(json_object_get(results, "rows"));
    else
        (chosen->format == FORMAT_CSV ? csv_write : json_write)(results, stdout);
    save("--json", chosen->json_path, json_write, results);
    save("--csv", chosen->csv_path, csv_write, results);
    json_decref(results);
}

static bool race_all(const options *chosen)
{
    plan races = plan_make(chosen);
    save("--json", chosen->json_path, nullptr, nullptr);
    save("--csv", chosen->csv_path, nullptr, nullptr);
    json_t *results = results_new();
    json_t *rows = json_object_get(results, "rows");
    if (chosen->against)
        json_object_set_new(json_object_get(results, "versions"), "filch" OTHER_BUILD_SUFFIX,
                            json_string(sample_other_version(chosen->against)));
    if (chosen->format == FORMAT_TABLE)
        table_heading(results);

    bool sound = true;
    for (size_t i = 0; i < races.count; i++) {
        const bench_workload *workload = races.cases[i].workload;
        size_t first_row = json_array_size(rows);
        if (!chosen->quiet)
            progress_case(workload->name, i + 1, races.count);
        sound &= race(chosen, &races.cases[i], rows);
        bool last_case = i + 1 == races.count || races.cases[i + 1].workload != workload;
        if (last_case && workload->break_even > 0)
            break_even_add(workload, rows);
        if (!chosen->with_targets)
            verdict_drop_targets(rows, first_row);
        progress_clear();
        if (chosen->format == FORMAT_TABLE)
            table_rows(rows, first_row);
    }
    free(races.cases);
    finish(chosen, results);
    return sound;
}

static void sample_once(const options *chosen)
{
    plan races = plan_make(chosen);
    bench_case first = races.cases[0];
    bool one_workload = races.cases[races.count - 1].workload == first.workload;
    free(races.cases);
    if (!one_workload)
        refuse("--once needs exactly one workload");
    sample_here(&first, chosen->contestant, chosen->timeout_s);
}

static void show(const options *chosen)
{
    json_t *results = results_load(chosen->files[0]);
    for (char **path = chosen->files + 1; *path; path++)
        results_merge(results, *path);
    if (!chosen->with_targets)
        verdict_drop_targets(json_object_get(results, "rows"), 0);
    if (chosen->format == FORMAT_TABLE) {
        table_heading(results);
        table_rows(json_object_get(results, "rows"), 0);
    }
    finish(chosen, results);
}

static bool compare_files(const options *chosen)
{
    json_t *old_results = results_load(chosen->files[0]);
    json_t *new_results = results_load(chosen->files[1]);
    bool held = compare(old_results, new_results);
    json_decref(old_results);
    json_decref(new_results);
    return held;
}

int main(int argc, char **argv)
{
    options chosen;
    options_parse(&chosen, argc, argv);
    bool sound = true;
    switch (chosen.mode) {
    case MODE_RACE:
        sound = race_all(&chosen);
        break;
    case MODE_ONCE:
        sample_once(&chosen);
        break;
    case MODE_LIST:
        registry_print();
        break;
    case MODE_SHOW:
        show(&chosen);
        break;
    case MODE_COMPARE:
        sound = compare_files(&chosen);
        break;
    }
    if (fflush(stdout) != 0 || ferror(stdout))
        refuse("cannot write the output: %s", strerror(errno));
    return sound ? EXIT_SUCCESS : EXIT_FAULT;
}
