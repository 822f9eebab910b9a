/* Included ahead of every file of the library and of the workloads, when they are built for the
 * simulator. Loads, stores and atomic operations reach the engine through -fsanitize=thread, whose
 * hooks engine/hooks.c supplies. This header redirects whatever else takes time.
 */
#ifndef FILCH_SIMULATE_SEAM_H
#define FILCH_SIMULATE_SEAM_H

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "engine/stand_ins.h"
#include "platform/ticks.h"

#define fence_full() simulated_fence()
#define cpu_relax() simulated_relax()
#define prefetch_to_read(base, offset) simulated_prefetch((uintptr_t)(base) + (offset), false)
#define prefetch_to_write(base, offset) simulated_prefetch((uintptr_t)(base) + (offset), true)
#define ticks_now() ((uint64_t)simulated_ticks())
#define ticks_per_microsecond() ((uint64_t)MICROSECOND)

/* Small copies are still inlined, as plain accesses. */
#define memcpy(to, from, size)                                                                     \
    (__builtin_constant_p(size) ? memcpy(to, from, size) : simulated_memcpy(to, from, size))
#define memset simulated_memset

#define pthread_cond_wait simulated_cond_wait
#define pthread_cond_signal simulated_cond_signal
#define pthread_once simulated_once

#include "../../tests/model/engine/fibers.h"

#endif
