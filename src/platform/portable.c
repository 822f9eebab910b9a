/* Plain POSIX in place of linux/: no futex, no process-wide barrier, no /proc. */
#include <time.h>
#include <unistd.h>

#include "platform/posix/posix.h"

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
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    for (size_t i = 0; i < BUCKETS; i++) {
        pthread_mutex_init(&buckets[i].mutex, NULL);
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

bool futex_wait(_Atomic(uint32_t) *word, uint32_t expected, int64_t deadline)
{
    KEEP_ERRNO;
    DEFER_CANCELLATION;
    struct timespec until = {deadline / SECOND, deadline % SECOND};
    struct bucket *bucket = lock_bucket(word);
    int error = 0;
    if (atomic_load_explicit(word, memory_order_relaxed) == expected)
        error = deadline == FILCH_FOREVER
                    ? pthread_cond_wait(&bucket->changed, &bucket->mutex)
                    : pthread_cond_timedwait(&bucket->changed, &bucket->mutex, &until);
    pthread_mutex_unlock(&bucket->mutex);
    return error != ETIMEDOUT;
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

void thread_set_punctual(bool punctual)
{
    (void)punctual;
}

bool barrier_prepare(void)
{
    return false;
}

bool barrier_all_threads(void)
{
    return false;
}

bool barrier_was_revoked(void)
{
    return false;
}

void thread_set_name(const char *name)
{
    KEEP_ERRNO;
#ifdef __linux__
    pthread_setname_np(pthread_self(), name);
#else
    (void)name; /* POSIX has no call for it, and systems differ */
#endif
}

void thread_pin(unsigned index)
{
    (void)index;
}

unsigned thread_cache(void)
{
    return 0;
}

unsigned cpus_usable(void)
{
    KEEP_ERRNO;
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (unsigned)online : 1;
}

unsigned cpus_of_process(void)
{
    return cpus_usable();
}

void thread_join_process(void) {}

unsigned cpus_of_creator(uint64_t identity)
{
    return identity && thread_cpu_time(identity) < 0 ? 0 : cpus_usable();
}

void thread_follow(uint64_t identity)
{
    (void)identity;
}

bool thread_children_compute(uint64_t identity)
{
    (void)identity;
    return false;
}

uint64_t address_space_used(void)
{
    return 0;
}

/* An identity is the thread's CPU clock, with a bit above it if there is one. */
uint64_t thread_identity(void)
{
    clockid_t clock;
    if (pthread_getcpuclockid(pthread_self(), &clock) != 0)
        return 0;
    return UINT64_C(1) << 32 | (uint32_t)clock;
}

int64_t thread_cpu_time(uint64_t identity)
{
    KEEP_ERRNO;
    struct timespec used;
    if (!identity || clock_gettime((clockid_t)(uint32_t)identity, &used) != 0)
        return -1;
    return (int64_t)used.tv_sec * SECOND + used.tv_nsec;
}

unsigned thread_system_id(uint64_t identity)
{
    (void)identity;
    return 0;
}

enum thread_run_state thread_run_state(uint64_t identity)
{
    (void)identity;
    return THREAD_STATE_UNKNOWN;
}

/* The kernel does the reading, and reports a bad address instead of raising a signal. */
bool memory_peek(void *copy, const void *address, size_t size)
{
    KEEP_ERRNO;
    DEFER_CANCELLATION;
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    bool copied = write(ends[1], address, size) == (ssize_t)size &&
                  read(ends[0], copy, size) == (ssize_t)size;
    close(ends[0]);
    close(ends[1]);
    return copied;
}
