/* CSV as in RFC 4180. Each line carries the machine and the versions. */
#include "harness/report.h"
#include "harness/results.h"

#include <string.h>

static const char *const row_columns[] = {
    "workload", "variant",      "threads",    "producers", "task_ns",         "scale",
    "metric",   "unit",         "contestant", "role",      "status",          "median",
    "spread",   "wall_s",       "cpu_s",      "peak_mib",  "best_rival",      "ratio",
    "target",   "target_ratio", "target_met", "growth",    "background_cpus", "note"};

/* An apostrophe keeps a spreadsheet from running text as a formula. */
static void write_text(const char *text, FILE *file)
{
    fputs(*text && strchr("=+-@\t\r", *text) ? "\"'" : "\"", file);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', file);
        fputc(*text, file);
    }
    fputc('"', file);
}

static void write_cell(const json_t *value, FILE *file)
{
    if (json_is_string(value))
        write_text(json_string_value(value), file);
    else if (json_is_number(value))
        fprintf(file, "%.10g", json_number_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", file);
}

static void write_line(const json_t *results, const json_t *row, FILE *file)
{
    static const char *const sections[] = {"machine", "versions"};
    for (size_t i = 0; i < sizeof row_columns / sizeof *row_columns; i++) {
        fputs(i > 0 ? "," : "", file);
        if (row)
            write_cell(json_object_get(row, row_columns[i]), file);
        else
            write_text(row_columns[i], file);
    }
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++) {
        json_t *section = json_object_get(results, sections[i]);
        const char *name;
        const json_t *value;
        json_object_foreach (section, name, value) {
            fputc(',', file);
            if (row)
                write_cell(value, file);
            else
                write_text(name, file);
        }
    }
    fputc('\n', file);
}

void csv_write(const json_t *results, FILE *file)
{
    const json_t *rows = json_object_get(results, "rows");
    write_line(results, nullptr, file);
    for (size_t i = 0; i < json_array_size(rows); i++)
        write_line(results, json_array_get(rows, i), file);
}
