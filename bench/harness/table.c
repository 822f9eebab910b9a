#include "harness/report.h"
#include "harness/results.h"

#include <math.h>

int table_decimals(double value)
{
    double size = fabs(value);
    return size == 0 || size >= 100 ? 0 : size >= 10 ? 1 : size >= 0.1 ? 2 : 3;
}

void table_heading(const json_t *results)
{
    const json_t *machine = json_object_get(results, "machine");
    printf("%s, %.0f CPUs, %s\n", row_text(machine, "cpu"), row_number(machine, "cpus"),
           row_text(machine, "system"));
    const char *separator = "";
    const char *name;
    const json_t *version;
    json_t *versions = json_object_get(results, "versions");
    json_object_foreach (versions, name, version) {
        printf("%s%s %s", separator, name,
               json_is_string(version) ? row_text(versions, name) : "?");
        separator = ", ";
    }
    putchar('\n');
}

static void print_count(const char *before, double count, const char *noun)
{
    if (count > 0)
        printf("%s%.0f %s%s", before, count, noun, count == 1 ? "" : "s");
}

void table_case(const json_t *row)
{
    if (row_has(row, "variant"))
        printf("%s, ", row_text(row, "variant"));
    print_count("", row_number(row, "threads"), "thread");
    print_count(", ", row_number(row, "producers"), "producer");
    if (row_number(row, "task_ns") > 0)
        printf(", tasks of %.0f ns", row_number(row, "task_ns"));
    if (row_number(row, "scale") != 1)
        printf(", scale %g", row_number(row, "scale"));
}

static void print_target(const json_t *row)
{
    printf("target %s: ", row_text(row, "target"));
    if (!row_has(row, "target_met")) {
        printf("not raced");
        return;
    }
    printf("%s", json_is_true(json_object_get(row, "target_met")) ? "met" : "MISSED");
    double ratio = row_number(row, "target_ratio");
    if (ratio > 0 && ratio != row_number(row, "ratio"))
        printf(" (%.*fx)", table_decimals(ratio), ratio);
}

static void print_remarks(const json_t *row)
{
    double ratio = row_number(row, "ratio");
    if (ratio > 0)
        printf("  %.*fx %s", table_decimals(ratio), ratio, row_text(row, "best_rival"));
    if (row_has(row, "other_ratio"))
        printf("  %.2fx the other build", row_number(row, "other_ratio"));
    if (row_has(row, "target")) {
        printf("  ");
        print_target(row);
    }
    if (row_has(row, "growth"))
        printf("  cost x%.2f with scale", row_number(row, "growth"));
    if (row_has(row, "note"))
        printf("  (%s)", row_text(row, "note"));
}

static void print_row(const json_t *row)
{
    printf("    %-20s", row_text(row, "contestant"));
    if (!row_is(row, "status", "ok")) {
        printf("%10s", row_is(row, "status", "wrong") ? "WRONG ANSWER" : row_text(row, "status"));
        if (row_has(row, "package"))
            printf("  (needs %s)", row_text(row, "package"));
        putchar('\n');
        return;
    }
    double median = row_number(row, "median");
    printf("%10.*f", table_decimals(median), median);
    if (row_number(row, "wall_s") > 0)
        printf(" %6.1f%% %5.0f%% %8.1f", 100 * row_number(row, "spread"),
               100 * row_number(row, "cpu_s") / row_number(row, "wall_s"),
               row_number(row, "peak_mib"));
    print_remarks(row);
    putchar('\n');
}

void table_rows(const json_t *rows, size_t first)
{
    for (size_t i = first; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const json_t *previous = i > 0 ? json_array_get(rows, i - 1) : nullptr;
        if (!row_is(previous, "workload", row_text(row, "workload")))
            printf("\n%s: %s\n    %-20s%10s%8s%7s%9s\n", row_text(row, "workload"),
                   row_text(row, "summary"), "", "median", "+/-", "CPU", "peak MiB");
        if (!rows_match(previous, row, "contestant")) {
            printf("  ");
            table_case(row);
            printf(": %s, %s", row_text(row, "metric"), row_text(row, "unit"));
            if (row_has(row, "background_cpus"))
                printf("  DISTURBED: other work took %.1f CPUs",
                       row_number(row, "background_cpus"));
            putchar('\n');
        }
        print_row(row);
    }
    fflush(stdout);
}

void table_brief(const json_t *results)
{
    table_heading(results);
    putchar('\n');
    size_t i;
    const json_t *row;
    json_array_foreach (json_object_get(results, "rows"), i, row) {
        if (!row_is(row, "role", "filch") || !row_has(row, "median"))
            continue;
        double median = row_number(row, "median");
        printf("%-17s %-14s %8.*f %-9s ", row_text(row, "workload"), row_text(row, "contestant"),
               table_decimals(median), median, row_text(row, "unit"));
        if (!row_is(row, "metric", "time"))
            printf("%s, ", row_text(row, "metric"));
        table_case(row);
        putchar(':');
        print_remarks(row);
        puts(row_has(row, "background_cpus") ? "  DISTURBED" : "");
    }
}

static void print_fault(const json_t *row)
{
    printf("  %s, ", row_text(row, "workload"));
    table_case(row);
    printf(": %s, %s: ", row_text(row, "metric"), row_text(row, "contestant"));
    if (row_has(row, "target_met"))
        print_target(row);
    else
        printf("%s", row_text(row, "status"));
    putchar('\n');
}

void table_summary(const json_t *rows)
{
    size_t met = 0, judged = 0, wrong = 0, i;
    const json_t *row;
    json_array_foreach (rows, i, row) {
        judged += row_has(row, "target_met");
        met += json_is_true(json_object_get(row, "target_met"));
        wrong += row_is(row, "status", "wrong");
    }
    printf("\n%s", wrong ? "SOME ANSWERS WERE WRONG." : "Every answer given was right.");
    if (judged > 0)
        printf(" Targets met: %zu of %zu.", met, judged);
    putchar('\n');
    json_array_foreach (rows, i, row)
        if (json_is_false(json_object_get(row, "target_met")) || row_is(row, "status", "wrong") ||
            row_is(row, "status", "hung") || row_is(row, "status", "failed"))
            print_fault(row);
}
