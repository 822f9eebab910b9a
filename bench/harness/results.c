#include "harness/results.h"

#include "bench_versions.h"
#include "harness/complain.h"
#include "support/system.h"

#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1 };

static json_t *describe_machine(void)
{
    char cpu[256] = "unknown CPU";
    bench_read_field("/proc/cpuinfo", "model name", cpu, sizeof cpu);
    struct utsname system;
    uname(&system);
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return json_pack("{s:s, s:i, s:i, s:s, s:s++}", "cpu", cpu, "cpus", (int)bench_cpu_count(),
                     "memory_mib", (int)(memory / BENCH_MIB), "architecture", system.machine,
                     "system", system.sysname, " ", system.release);
}

static json_t *describe_build(void)
{
    static const char *const versions[][2] = {BENCH_VERSIONS};
    json_t *described = json_object();
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++)
        json_object_set_new(described, versions[i][0], json_string(versions[i][1]));
    return described;
}

json_t *results_new(void)
{
    char date[32];
    time_t now = time(nullptr);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
    return json_pack("{s:i, s:s, s:o, s:o, s:[]}", "filch_bench", FORMAT_VERSION, "date", date,
                     "machine", describe_machine(), "versions", describe_build(), "rows");
}

json_t *results_load(const char *path)
{
    json_error_t error;
    json_t *results = json_load_file(path, 0, &error);
    if (!results && json_error_code(&error) == json_error_cannot_open_file)
        refuse("%s", error.text);
    if (!results)
        refuse("%s: not JSON: line %d: %s", path, error.line, error.text);
    json_t *rows = json_object_get(results, "rows");
    if (row_number(results, "filch_bench") != FORMAT_VERSION || !json_is_array(rows))
        refuse("%s: not a results file of filch-bench --json", path);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (!*row_text(row, "workload") || !*row_text(row, "contestant") ||
            (row_is(row, "status", "ok") && !json_is_number(json_object_get(row, "median"))))
            refuse("%s: row %zu lacks its workload, contestant or median", path, i + 1);
    }
    return results;
}

void results_merge(json_t *results, const char *path)
{
    json_t *later = results_load(path);
    if (!json_equal(json_object_get(results, "machine"), json_object_get(later, "machine")) ||
        !json_equal(json_object_get(results, "versions"), json_object_get(later, "versions")))
        refuse("%s: from another machine or build than the first file", path);
    json_t *rows = json_object_get(results, "rows"), *later_rows = json_object_get(later, "rows");
    for (size_t i = json_array_size(rows); i-- > 0;)
        if (rows_find(later_rows, json_array_get(rows, i), "contestant"))
            json_array_remove(rows, i);
    json_array_extend(rows, later_rows);
    json_decref(later);
}

const char *row_text(const json_t *row, const char *field)
{
    const char *text = json_string_value(json_object_get(row, field));
    return text ? text : "";
}

double row_number(const json_t *row, const char *field)
{
    return json_number_value(json_object_get(row, field));
}

bool row_has(const json_t *row, const char *field)
{
    return json_object_get(row, field) != nullptr;
}

bool row_is(const json_t *row, const char *field, const char *text)
{
    return strcmp(row_text(row, field), text) == 0;
}

bool rows_match(const json_t *a, const json_t *b, const char *except)
{
    static const char *const identity[] = {"workload",  "contestant", "metric",  "variant",
                                           "producers", "threads",    "task_ns", "scale"};
    for (size_t i = 0; i < sizeof identity / sizeof *identity; i++) {
        const char *field = identity[i];
        if (except && strcmp(field, except) == 0)
            continue;
        if (!row_is(a, field, row_text(b, field)) || row_number(a, field) != row_number(b, field))
            return false;
    }
    return true;
}

json_t *rows_find(const json_t *rows, const json_t *like, const char *except)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (rows_match(json_array_get(rows, i), like, except))
            return json_array_get(rows, i);
    return nullptr;
}
