/* What the library needs in order to run with its threads as fibers on one real thread. The model
 * checker and the simulator (tools/simulate) both put it ahead of every file, after the system's
 * headers, and each supplies the stand-ins.
 */
#ifndef FILCH_TESTS_MODEL_FIBERS_H
#define FILCH_TESTS_MODEL_FIBERS_H

#include "system.h"

/* Each thread-local variable becomes a pointer, which is aimed at the running fiber's copy. */
#define thread_local
#define __thread
#define this_thread (*model_this_thread)
#define this_reader (*model_this_reader)
#define filch_impl_v1_stack (*model_fork_stack)

#define posix_memalign model_memalign
#define free model_free
#define pthread_mutex_init model_mutex_init
#define pthread_mutex_destroy model_mutex_destroy
#define pthread_mutex_lock model_mutex_lock
#define pthread_mutex_trylock model_mutex_trylock
#define pthread_mutex_unlock model_mutex_unlock
#define pthread_key_create model_key_create
#define pthread_setspecific model_setspecific

#endif
