/* Option values: comma-separated lists, in any letter case, with spaces allowed around items. */
#ifndef BENCH_VALUES_H
#define BENCH_VALUES_H

#include "harness/options.h"

/* These cut `text` up in place, and refuse a bad value naming `option`. */
void parse_names(const char *option, char *text, name_list *names);
void parse_counts(const char *option, char *text, unsigned max, number_list *counts);
void parse_durations(const char *option, char *text, number_list *nanoseconds);
void parse_scales(const char *option, char *text, number_list *scales);
unsigned parse_count(const char *option, char *text, unsigned max);
const char *parse_name(const char *option, char *text);

#endif
