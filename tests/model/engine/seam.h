/* Included ahead of every file of the library and of the checks. It turns each atomic operation
 * into a call to the engine. Plain accesses get there through -fsanitize=thread, whose hooks
 * memory.c supplies in place of the sanitizer's run time.
 */
#ifndef FILCH_TESTS_MODEL_SEAM_H
#define FILCH_TESTS_MODEL_SEAM_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "platform/platform.h"
#include "platform/ticks.h"
#include "site.h"

/* Tiny capacities, so that a few tasks make a ring grow or cross a segment. */
#define RING_FIRST_CAPACITY 2
#define RING_KEPT_CAPACITY 2
#define DEQUE_WIDEST_STEAL 2
#define SEGMENT_FIRST_SIZE (sizeof(struct segment) + 2 * sizeof(struct cell))
#define SEGMENT_LAST_SIZE SEGMENT_FIRST_SIZE
#define PATIENCE_WITH_PRODUCER 0
#define FORK_TAKE_BACKS_BEFORE_DISARMING 2
#define SHARE_TAGS 8
#define SEATS_PER_TALLY 2
/* The checks in crowd.c lower it. */
extern int model_smallest_crowd;
#define SMALLEST_CROWD model_smallest_crowd

/* There is no seq_cst: Relacy raises false alarms where it meets a fence. */
#define MODEL_memory_order_relaxed 0
#define MODEL_memory_order_acquire MODEL_ACQUIRES
#define MODEL_memory_order_release MODEL_RELEASES
#define MODEL_memory_order_acq_rel (MODEL_ACQUIRES | MODEL_RELEASES)
#define MODEL_RELAXED 0
#define MODEL_ACQUIRE MODEL_ACQUIRES
#define MODEL_RELEASE MODEL_RELEASES

#define MODEL_VALUE(place, bits) __extension__({ (typeof((void)0, *(place)))(bits); })
/* nullptr itself cannot be cast to an integer. */
#define MODEL_BITS(place, value) ((uint64_t)(typeof((void)0, *(place)))(value))
#define MODEL_READ(place, strength)                                                                \
    MODEL_VALUE(place, model_load(MODEL_SITE(MODEL_LOAD, strength), place, sizeof *(place)))
#define MODEL_WRITE(place, value, strength)                                                        \
    model_store(MODEL_SITE(MODEL_STORE, MODEL_WRITES | (strength)), place, sizeof *(place),        \
                MODEL_BITS(place, value))
#define MODEL_MODIFY(operation, place, operand, order)                                             \
    MODEL_VALUE(place, model_modify(MODEL_SITE(operation, MODEL_WRITES | MODEL_##order), place,    \
                                    sizeof *(place), MODEL_BITS(place, operand)))
#define MODEL_COMPARE(operation, place, expected, desired, order, failure)                         \
    model_compare_exchange(MODEL_SITE(operation, MODEL_WRITES | MODEL_##order |                    \
                                                     MODEL_##failure * MODEL_ACQUIRES_ON_FAILURE), \
                           place, sizeof *(place), expected, MODEL_BITS(place, desired))

#undef atomic_init
#undef atomic_load_explicit
#undef atomic_store_explicit
#undef atomic_exchange_explicit
#undef atomic_fetch_add_explicit
#undef atomic_fetch_sub_explicit
#undef atomic_fetch_and_explicit
#undef atomic_fetch_or_explicit
#undef atomic_fetch_xor_explicit
#undef atomic_compare_exchange_strong_explicit
#undef atomic_compare_exchange_weak_explicit

#define atomic_init(place, value)                                                                  \
    model_memcpy(place, &(uint64_t){MODEL_BITS(place, value)}, sizeof *(place))
#define atomic_load_explicit(place, order) MODEL_READ(place, MODEL_##order)
#define atomic_store_explicit(place, value, order) MODEL_WRITE(place, value, MODEL_##order)
#define atomic_exchange_explicit(...) MODEL_MODIFY(MODEL_EXCHANGE, __VA_ARGS__)
#define atomic_fetch_add_explicit(...) MODEL_MODIFY(MODEL_ADD, __VA_ARGS__)
#define atomic_fetch_sub_explicit(...) MODEL_MODIFY(MODEL_SUB, __VA_ARGS__)
#define atomic_fetch_and_explicit(...) MODEL_MODIFY(MODEL_AND, __VA_ARGS__)
#define atomic_fetch_or_explicit(...) MODEL_MODIFY(MODEL_OR, __VA_ARGS__)
#define atomic_fetch_xor_explicit(...) MODEL_MODIFY(MODEL_XOR, __VA_ARGS__)
#define atomic_compare_exchange_strong_explicit(...) MODEL_COMPARE(MODEL_CAS, __VA_ARGS__)
#define atomic_compare_exchange_weak_explicit(...) MODEL_COMPARE(MODEL_WEAK_CAS, __VA_ARGS__)

#define fence_full() model_fence(MODEL_SITE(MODEL_FENCE, MODEL_FENCES))
#define fence_after_rmw() fence_full()
#define fence_compiler() model_fence(MODEL_SITE(MODEL_COMPILER_FENCE, MODEL_FENCES))
#define barrier_all_threads() model_barrier(MODEL_SITE(MODEL_BARRIER, MODEL_FENCES))
#define cpu_relax() model_yield()
#define ticks_now() ((uint64_t)clock_now())
#define ticks_per_microsecond() ((uint64_t)MICROSECOND)

#define FILCH_IMPL_SHARED(type) type
#define FILCH_IMPL_LOAD(place, order) MODEL_READ(place, MODEL_##order)
#define FILCH_IMPL_STORE(place, value, order) MODEL_WRITE(place, value, MODEL_##order)
#define FILCH_IMPL_COMPILER_BARRIER() fence_compiler()

#define memset model_memset
#define memcpy model_memcpy

#include "fibers.h"

#endif
