/* What the wrappers of each system's calls share with faults.c. */
#ifndef TORTURE_WRAPPERS_H
#define TORTURE_WRAPPERS_H

#include "faults.h"
#include "tally.h"

extern tally bytes_mapped, threads_unjoined;

/* Whether this call is to fail. */
bool strikes(enum fault fault);

#define WRAPPER(type, name, parameters)                                                            \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

#endif
