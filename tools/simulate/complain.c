#include "complain.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void give_up(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    /* Other threads are still running, so no exit handler may. */
    _Exit(status);
}

double number_between(const char *name, const char *text, double least, double most)
{
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || !(number >= least && number <= most))
        refuse("%s takes a number from %g to %g, not '%s'", name, least, most, text);
    return number;
}
