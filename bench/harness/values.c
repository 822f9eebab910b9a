#include "harness/values.h"

#include "harness/complain.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MIN_SCALE 0.0001
#define MAX_SCALE 1000.0

const char *parse_name(const char *option, char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    if (length == 0)
        refuse("%s: a value is empty", option);
    for (size_t i = 0; i < length; i++)
        text[i] = (char)tolower((unsigned char)text[i]);
    return text;
}

void parse_names(const char *option, char *text, name_list *names)
{
    while (text) {
        if (names->count == MAX_NAMES)
            refuse("%s: more than %d names", option, MAX_NAMES);
        names->at[names->count++] = parse_name(option, strsep(&text, ","));
    }
}

static void append(const char *option, number_list *list, double number)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->at[i] == number)
            return;
    if (list->count == BENCH_MAX_AXIS)
        refuse("%s: more than %d values", option, BENCH_MAX_AXIS);
    list->at[list->count++] = number;
}

unsigned parse_count(const char *option, char *text, unsigned max)
{
    const char *item = parse_name(option, text);
    char *rest;
    long count = strtol(item, &rest, 10);
    if (*rest || count < 1 || count > (long)max)
        refuse("%s: '%s' is not a whole number from 1 to %u", option, item, max);
    return (unsigned)count;
}

void parse_counts(const char *option, char *text, unsigned max, number_list *counts)
{
    while (text)
        append(option, counts, parse_count(option, strsep(&text, ","), max));
}

/* Returns 0 for an unknown unit. */
static double nanoseconds_in(const char *unit)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    unit += strspn(unit, " ");
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (strcmp(unit, units[i]) == 0)
            return pow(1000, (double)i);
    return *unit ? 0 : 1;
}

void parse_durations(const char *option, char *text, number_list *nanoseconds)
{
    while (text) {
        const char *item = parse_name(option, strsep(&text, ","));
        char *unit;
        double amount = strtod(item, &unit);
        double duration = round(amount * nanoseconds_in(unit));
        if (!(duration >= 1 && duration <= BENCH_SECOND))
            refuse("%s: '%s' is not a time from 1ns to 1s (units: ns, us, ms, s)", option, item);
        append(option, nanoseconds, duration);
    }
}

void parse_scales(const char *option, char *text, number_list *scales)
{
    while (text) {
        const char *item = parse_name(option, strsep(&text, ","));
        char *rest;
        double scale = strtod(item, &rest);
        if (*rest || !(scale >= MIN_SCALE && scale <= MAX_SCALE))
            refuse("%s: '%s' is not a number from %g to %g", option, item, MIN_SCALE, MAX_SCALE);
        append(option, scales, scale);
    }
}
