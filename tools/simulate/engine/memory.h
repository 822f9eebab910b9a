/* The simulated program's memory. It lies at fixed addresses and is never reused, so that whatever
 * hashes an address does the same in every run.
 */
#ifndef FILCH_SIMULATE_MEMORY_H
#define FILCH_SIMULATE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

enum { PAGE = 4096 };

/* The program's variables lie below this too, since it is not position-independent. */
#define MEMORY_END (UINT64_C(256) << 30)

/* Zeroed address space for the engine, which takes memory only where it is touched. */
void *memory_for_engine(size_t size);

void memory_init(void);
/* Zeroed. */
void *memory_take(size_t size, size_t alignment);
/* Likewise, between pages that fault. */
void *memory_guarded(size_t size);

#endif
