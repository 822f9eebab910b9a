/* What to do about a mistake that has no way to be returned. */
#ifndef FILCH_BASE_ERROR_H
#define FILCH_BASE_ERROR_H

/* Prints "filch: " and the message to standard error, and aborts. */
__attribute__((noreturn, cold, format(printf, 1, 2))) void fatal(const char *format, ...);

#endif
