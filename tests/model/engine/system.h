/* Stand-ins for the calls that the library makes to libc. */
#ifndef FILCH_TESTS_MODEL_SYSTEM_H
#define FILCH_TESTS_MODEL_SYSTEM_H

#include <pthread.h>

int model_memalign(void **block, size_t alignment, size_t size);
void model_free(void *block);

int model_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes);
int model_mutex_destroy(pthread_mutex_t *mutex);
int model_mutex_lock(pthread_mutex_t *mutex);
int model_mutex_trylock(pthread_mutex_t *mutex);
int model_mutex_unlock(pthread_mutex_t *mutex);
/* There is one key. */
int model_key_create(pthread_key_t *key, void (*destructor)(void *));
int model_setspecific(pthread_key_t key, const void *value);

#endif
