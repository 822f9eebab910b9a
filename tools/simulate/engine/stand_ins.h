/* What the engine supplies in place of the system. The primitives of platform.h that are not
 * renamed here, such as naming a thread, take no virtual time and go to the real system.
 */
#ifndef FILCH_SIMULATE_STAND_INS_H
#define FILCH_SIMULATE_STAND_INS_H

#define clock_now simulated_clock_now
#define futex_wait simulated_futex_wait
#define futex_wake simulated_futex_wake
#define thread_set_punctual simulated_thread_set_punctual
#define barrier_prepare simulated_barrier_prepare
#define barrier_all_threads simulated_barrier_all_threads
#define barrier_was_revoked simulated_barrier_was_revoked
#define signals_blocked simulated_signals_blocked
#define signals_block simulated_signals_block
#define thread_start simulated_thread_start
#define thread_join simulated_thread_join
#define thread_try_join simulated_thread_try_join
#define thread_detach simulated_thread_detach
#define thread_on_unwind simulated_thread_on_unwind
#define thread_yield simulated_thread_yield
#define thread_cache simulated_thread_cache
#define thread_identity simulated_thread_identity
#define thread_cpu_time simulated_thread_cpu_time
#define thread_run_state simulated_thread_run_state
#define thread_sleeps_on_lock simulated_thread_sleeps_on_lock
#define thread_children_compute simulated_thread_children_compute
#define cpus_usable simulated_cpus_usable
#define cpus_of_process simulated_cpus_of_process
#define cpus_of_creator simulated_cpus_of_creator
#define thread_join_process simulated_thread_join_process
#define thread_follow simulated_thread_follow
#define pages_allocate simulated_pages_allocate
#define pages_reserve simulated_pages_reserve
#define pages_commit simulated_pages_commit
#define pages_discard simulated_pages_discard
#define pages_release simulated_pages_release

#include "../../../tests/model/engine/system.h"
#include "platform/platform.h"

void simulated_fence(void);
void simulated_relax(void);
void simulated_prefetch(uintptr_t address, bool to_write);
/* In nanoseconds. */
int64_t simulated_ticks(void);

void *simulated_memcpy(void *to, const void *from, size_t size);
void *simulated_memset(void *to, int byte, size_t size);

int simulated_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex);
int simulated_cond_signal(pthread_cond_t *condition);
int simulated_once(pthread_once_t *once, void (*initialise)(void));

#endif
