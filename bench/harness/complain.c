#include "harness/complain.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    vwarnx(format, arguments);
    va_end(arguments);
    _exit(EXIT_REFUSED);
}
