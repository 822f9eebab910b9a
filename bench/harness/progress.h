/* Progress on standard error: one line rewritten on a terminal, a line per workload elsewhere. */
#ifndef BENCH_PROGRESS_H
#define BENCH_PROGRESS_H

#include <stddef.h>

/* Nothing is shown until this has been called. */
void progress_case(const char *workload, size_t number, size_t count);
void progress_sample(const char *contestant, unsigned run, unsigned runs);
void progress_clear(void);

#endif
