/* Results are one JSON document, which every format and the comparison read:
 * {"filch_bench": 1, "machine": {...}, "versions": {...}, "rows": [...]}, with a flat row for each
 * case, metric and contestant. docs/benchmark.md lists the fields.
 */
#ifndef BENCH_RESULTS_H
#define BENCH_RESULTS_H

#include <jansson.h>

/* Describes this machine and build, and has no rows yet. */
json_t *results_new(void);

/* Refuses a file that is not such a document. */
json_t *results_load(const char *path);

/* Adds the rows of another file from the same machine and build. Its cases replace earlier ones. */
void results_merge(json_t *results, const char *path);

/* An absent field reads as "" or 0. */
const char *row_text(const json_t *row, const char *field);
double row_number(const json_t *row, const char *field);
bool row_has(const json_t *row, const char *field);
bool row_is(const json_t *row, const char *field, const char *text);

/* Whether two rows measure the same thing, apart from the field `except` (which may be NULL). */
bool rows_match(const json_t *a, const json_t *b, const char *except);

/* The first row that matches `like`, or NULL. */
json_t *rows_find(const json_t *rows, const json_t *like, const char *except);

#endif
