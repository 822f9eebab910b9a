/* Exit statuses, and the way out for a request that cannot be served. */
#ifndef BENCH_COMPLAIN_H
#define BENCH_COMPLAIN_H

enum {
    EXIT_FAULT = 1,   /* a wrong answer, a failure of filch, or a regression in --compare */
    EXIT_REFUSED = 2, /* a bad option or file */
    EXIT_WRONG = 3    /* from a sample's process: its answer was wrong */
};

/* Prints the message and exits with EXIT_REFUSED. */
[[noreturn]] __attribute__((format(printf, 1, 2))) void refuse(const char *format, ...);

#endif
