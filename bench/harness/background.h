/* Notices other processes, or a hypervisor, taking CPU time while a race is run. */
#ifndef BENCH_BACKGROUND_H
#define BENCH_BACKGROUND_H

#include <stdint.h>

typedef struct {
    int64_t at;
    double others_s;
} background_mark;

background_mark background_now(void);

/* The CPUs that others kept busy on average since the mark; 0 if too little to tell from noise. */
double background_since(background_mark mark);

#endif
