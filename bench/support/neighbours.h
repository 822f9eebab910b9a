/* Other programs that want the CPUs. */
#ifndef BENCH_NEIGHBOURS_H
#define BENCH_NEIGHBOURS_H

#include "bench.h"

/* Takes the sample while busy processes want half the CPUs. Call it before starting any thread. */
void bench_beside_neighbours(void (*run)(bench_sample *sample), bench_sample *sample);

#endif
