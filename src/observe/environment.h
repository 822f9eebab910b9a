/* FILCH_TRACE and FILCH_TRACE_MIB. Nobody is there to take an error, so errors are printed. */
#ifndef FILCH_OBSERVE_ENVIRONMENT_H
#define FILCH_OBSERVE_ENVIRONMENT_H

#include <stddef.h>

/* Calls `start` if a trace is asked for. */
void environment_start_trace(int (*start)(const char *path, size_t buffer_size));

/* Whether the path that was read gives each process a file of its own. */
bool environment_traces_each_process(void);

void environment_complain(const char *file, int error);

#endif
