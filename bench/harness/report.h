/* Ways to write results. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <jansson.h>

/* The table goes to standard output in three parts, so that rows can appear as they are made. */
void table_heading(const json_t *results);
void table_rows(const json_t *rows, size_t first);
void table_summary(const json_t *rows);

/* In place of heading and rows: a line for each figure of filch's. */
void table_brief(const json_t *results);

/* Prints what sets the row's case apart, such as "2 threads, 4 producers". */
void table_case(const json_t *row);

/* Decimals that show about three significant digits. */
int table_decimals(double value);

void csv_write(const json_t *results, FILE *file);

/* Prints what changed beyond the noise. Returns false if a row of filch's got worse. */
bool compare(const json_t *old_results, const json_t *new_results);

#endif
