/* Sleeping on a word, with nothing but condition variables. */
#include <time.h>

#include "platform/posix/posix.h"

#ifdef __APPLE__ /* its condition variables have no other clock */
#define WAIT_CLOCK CLOCK_REALTIME
#else
#define WAIT_CLOCK CLOCK_MONOTONIC
#endif

enum { BUCKETS = 251 }; /* a prime, since the words are aligned */

/* A futex is a condition variable picked by the word's address. */
static struct bucket {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} buckets[BUCKETS];

static void init_buckets(void)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
#ifndef __APPLE__
    pthread_condattr_setclock(&attributes, WAIT_CLOCK);
#endif
    for (size_t i = 0; i < BUCKETS; i++) {
        pthread_mutex_init(&buckets[i].mutex, nullptr);
        pthread_cond_init(&buckets[i].changed, &attributes);
    }
    pthread_condattr_destroy(&attributes);
}

static struct bucket *lock_bucket(const void *word)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_buckets);
    struct bucket *bucket = &buckets[(uintptr_t)word / sizeof(uint32_t) % BUCKETS];
    pthread_mutex_lock(&bucket->mutex);
    return bucket;
}

/* A far deadline comes early, so that it fits any time_t. */
static struct timespec on_wait_clock(int64_t deadline)
{
    struct timespec now;
    clock_gettime(WAIT_CLOCK, &now);
    int64_t left = time_min(deadline - clock_now(), INT64_C(86400) * SECOND);
    int64_t nanoseconds = now.tv_nsec + (left > 0 ? left : 0);
    return (struct timespec){.tv_sec = now.tv_sec + (time_t)(nanoseconds / SECOND),
                             .tv_nsec = (long)(nanoseconds % SECOND)};
}

bool futex_wait(_Atomic(uint32_t) *word, uint32_t expected, int64_t deadline)
{
    KEEP_ERRNO;
    DEFER_CANCELLATION;
    struct bucket *bucket = lock_bucket(word);
    bool timed_out = false;
    if (atomic_load_explicit(word, memory_order_relaxed) == expected) {
        if (deadline == FILCH_FOREVER) {
            pthread_cond_wait(&bucket->changed, &bucket->mutex);
        } else {
            struct timespec until = on_wait_clock(deadline);
            timed_out = pthread_cond_timedwait(&bucket->changed, &bucket->mutex, &until) != 0;
        }
    }
    pthread_mutex_unlock(&bucket->mutex);
    return !timed_out || clock_now() < deadline;
}

void futex_wake(_Atomic(uint32_t) *word)
{
    struct bucket *bucket = lock_bucket(word);
    pthread_cond_broadcast(&bucket->changed);
    pthread_mutex_unlock(&bucket->mutex);
}

void platform_after_fork(void)
{
    threads_after_fork();
    init_buckets();
}
